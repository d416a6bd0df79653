//! Scores a recording in overlapping pieces of a fixed length, so that neither memory nor the result depends
//! on its length or on the threads.

use std::ops::Range;

use ndarray::s;

use super::weights::Weights;
use super::{Heard, LISTENING, MAX_HOURS, Options, parallel};
use crate::Error;
use crate::acoustic::{AcousticModel, MidSide, RATE};

const PIECE: usize = 24 * RATE as usize;
const LONGEST: usize = (MAX_HOURS * 3600 * RATE) as usize;

struct Pieces<'a, S> {
    /// Appends interleaved samples, and says whether it may have more.
    source: S,
    channels: usize,
    margin: usize,
    expected_seconds: Option<f64>,
    options: Options<'a>,
    held: MidSide,
    /// The held samples that belong to earlier pieces.
    behind: usize,
    samples: usize,
    ended: bool,
}

impl<S: FnMut(&mut Vec<f32>) -> Result<bool, Error>> Pieces<'_, S> {
    fn hold(&mut self, block: &[f32]) {
        if self.channels == 2 {
            let frames = block.as_chunks().0;
            self.held.mid.extend(frames.iter().map(|[left, right]| 0.5 * (left + right)));
            self.held.side.extend(frames.iter().map(|[left, right]| 0.5 * (left - right)));
        } else {
            self.held.mid.extend(block.chunks_exact(self.channels).map(|frame| frame.iter().sum::<f32>()));
            self.held.side.resize(self.held.mid.len(), 0.0);
        }
        self.samples += block.len() / self.channels;
    }

    /// The next piece with its margins, and the samples in it that are its own.
    fn next_piece(&mut self) -> Result<Option<(MidSide, Range<usize>)>, Error> {
        let done = self
            .expected_seconds
            .map_or(0.0, |seconds| self.samples as f64 / f64::from(RATE) / seconds.max(1e-3));
        self.options.report(LISTENING * done.min(1.0) as f32)?;
        let (wanted, mut block) = (self.behind + PIECE + self.margin, Vec::new());
        while !self.ended && self.held.mid.len() < wanted {
            block.clear();
            self.ended = !(self.source)(&mut block)?;
            self.hold(&block);
        }
        if self.samples > LONGEST {
            return Err(Error::TooLong(MAX_HOURS));
        }
        let length = wanted.min(self.held.mid.len());
        // The last piece takes its margin too, so that none is tiny.
        let own = self.behind..if length < wanted { length } else { length - self.margin };
        let mut piece =
            MidSide { mid: self.held.mid[..length].to_vec(), side: self.held.side[..length].to_vec() };
        // With one channel wired the wrong way round, the middle ends up in the side.
        if cantus_math::dot(&piece.side, &piece.side) > 4.0 * cantus_math::dot(&piece.mid, &piece.mid) {
            std::mem::swap(&mut piece.mid, &mut piece.side);
        }
        self.behind = own.end.min(self.margin);
        self.held.mid.drain(..own.end - self.behind);
        self.held.side.drain(..own.end - self.behind);
        Ok((!own.is_empty()).then_some((piece, own)))
    }
}

pub fn listen(
    model: &AcousticModel,
    source: impl FnMut(&mut Vec<f32>) -> Result<bool, Error> + Send,
    channels: usize,
    expected_seconds: Option<f64>,
    options: Options,
) -> Result<Heard, Error> {
    // A stated length may be a rough guess.
    if expected_seconds.is_some_and(|seconds| seconds > 1.5 * 3600.0 * f64::from(MAX_HOURS)) {
        return Err(Error::TooLong(MAX_HOURS));
    }
    let (hop, weights) = (model.hop(), Weights::of(model));
    let margin = (model.reach() + 2) * hop;
    let mut pieces = Pieces {
        source,
        channels,
        margin,
        expected_seconds,
        options,
        held: MidSide::default(),
        behind: 0,
        samples: 0,
        ended: false,
    };
    let scores =
        parallel::map_stream(std::iter::from_fn(|| pieces.next_piece().transpose()), |(piece, own)| {
            weights.prepare(model.score(&piece)?.slice(s![own.start / hop..own.end.div_ceil(hop), ..]))
        })?;
    if pieces.samples == 0 {
        return Err(cantus_audio::Error::Empty.into());
    }
    Ok(Heard::of_model(model, weights, scores, pieces.samples as f64 / f64::from(RATE)))
}
