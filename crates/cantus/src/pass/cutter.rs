//! Decodes, mixes down, resamples and cuts the audio into pieces.

use cantus_audio::{Damage, Layout, Resampler, check_seconds};
use cantus_features::song::RATE;

use super::piece::{Piece, Stretch};
use super::stage::Needs;
use crate::{Error, Input};

/// The length of a piece. Longer ones would take more memory, and shorter ones spend more on their context.
const PIECE_SECONDS: usize = 24;
/// The same in samples at the models' rate.
pub(crate) const PIECE_SAMPLES: usize = PIECE_SECONDS * RATE as usize;
/// A shorter remainder, in samples, joins the last piece.
const SHORTEST_PIECE: usize = RATE as usize;
/// The context on each side of a piece at the audio's own rate.
pub(crate) const NATIVE_CONTEXT_SECONDS: usize = 1;
/// Audio of unknown length counts as half done after this many seconds, about the length of a song.
const USUAL_SECONDS: f64 = 200.0;

/// Interleaved samples that wait to be cut.
struct Queue {
    samples: Vec<f32>,
    layout: Layout,
    rate: u32,
    /// The frames that a piece gets on each side.
    context: usize,
    /// The frames at the front that belong to earlier pieces.
    behind: usize,
}

impl Queue {
    fn new(layout: Layout, rate: u32, context: usize) -> Self {
        Self { samples: Vec::new(), layout, rate, context, behind: 0 }
    }

    /// The frames that belong to no piece yet.
    fn ahead(&self) -> usize {
        self.samples.len() / self.layout.channels() - self.behind
    }

    /// Cuts off a piece with its context; the last one takes all that is left.
    fn cut(&mut self, is_last: bool) -> Stretch {
        let channels = self.layout.channels();
        let length =
            if is_last { self.ahead() } else { self.ahead().min(PIECE_SECONDS * self.rate as usize) };
        let own = self.behind..self.behind + length;
        let end = self.samples.len().min((own.end + self.context) * channels);
        let samples = self.samples[..end].to_vec();
        self.behind = own.end.min(self.context);
        self.samples.drain(..(own.end - self.behind) * channels);
        Stretch { samples, layout: self.layout, rate: self.rate, own }
    }
}

/// Gives out an input's pieces in order.
pub(super) struct Cutter<'a> {
    input: Input<'a>,
    /// `None` once the input has ended.
    resampler: Option<Resampler>,
    /// Mono or stereo at the models' rate.
    resampled: Queue,
    /// All channels at their own rate, if a stage needs them.
    native: Option<Queue>,
    downmix: Vec<f32>,
    frames_decoded: usize,
    pieces_cut: usize,
    samples_cut: usize,
    share_read: f32,
}

impl<'a> Cutter<'a> {
    pub fn new(input: Input<'a>, needs: Needs) -> Result<Self, Error> {
        let layout = input.layout();
        let rate = input.rate();
        if layout.channels() != input.decoder.channels() || layout.channels() > cantus_audio::MAX_CHANNELS {
            return Err(cantus_audio::Error::Layout { channels: input.decoder.channels(), rate }.into());
        }
        if input.is_too_long {
            return Err(in_file(&input, cantus_audio::Error::TooLong));
        }
        let model_layout = if layout.channels() > 2 { Layout::STEREO } else { layout };
        Ok(Self {
            resampler: Some(Resampler::new(model_layout.channels(), rate, RATE)?),
            resampled: Queue::new(model_layout, RATE, needs.context),
            native: needs.native.then(|| Queue::new(layout, rate, NATIVE_CONTEXT_SECONDS * rate as usize)),
            input,
            downmix: Vec::new(),
            frames_decoded: 0,
            pieces_cut: 0,
            samples_cut: 0,
            share_read: 0.0,
        })
    }

    /// The duration of the pieces given out so far.
    pub fn seconds_read(&self) -> f64 {
        self.samples_cut as f64 / f64::from(RATE)
    }

    /// Their share of the whole, as far as that is known.
    pub fn share_read(&mut self) -> f32 {
        let seconds = self.seconds_read();
        let whole = self.input.decoder.expected_seconds().unwrap_or(seconds + USUAL_SECONDS);
        // A decoder may revise its estimate, but progress never goes back.
        self.share_read = self.share_read.max((seconds / whole.max(1e-3)).min(1.0) as f32);
        self.share_read
    }

    pub fn into_damage(self) -> Vec<Damage> {
        self.input.decoder.damage().to_vec()
    }

    /// The next piece, or `None` after the last.
    pub fn next_piece(&mut self) -> Result<Option<Piece>, Error> {
        self.cut().map_err(|error| in_file(&self.input, error))
    }

    fn cut(&mut self) -> Result<Option<Piece>, cantus_audio::Error> {
        let wanted = PIECE_SAMPLES + self.resampled.context.max(SHORTEST_PIECE);
        while self.resampler.is_some() && self.resampled.ahead() < wanted {
            self.read_block()?;
        }
        match self.resampled.ahead() {
            0 if self.pieces_cut == 0 => Err(cantus_audio::Error::Empty),
            0 => Ok(None),
            ahead => {
                let is_last = ahead < PIECE_SAMPLES + SHORTEST_PIECE;
                let resampled = self.resampled.cut(is_last);
                let native = self.native.as_mut().map(|queue| queue.cut(is_last));
                self.samples_cut += resampled.own.len();
                check_seconds(self.seconds_read())?;
                let piece = Piece::new(self.pieces_cut, resampled, native);
                self.pieces_cut += 1;
                Ok(Some(piece))
            }
        }
    }

    fn read_block(&mut self) -> Result<(), cantus_audio::Error> {
        let Some(mut resampler) = self.resampler.take() else { return Ok(()) };
        let layout = self.input.layout();
        let rate = self.input.rate();
        let Some(block) = self.input.decoder.next_block()? else {
            return resampler.finish(&mut self.resampled.samples);
        };
        if !block.len().is_multiple_of(layout.channels()) {
            return Err(cantus_audio::Error::PartialFrame(layout.channels()));
        }
        if !cantus_math::all_finite(block) {
            let finite_samples = block.iter().take_while(|sample| sample.is_finite()).count();
            let frame = self.frames_decoded + finite_samples / layout.channels();
            return Err(cantus_audio::Error::NotFinite { seconds: frame as f64 / f64::from(rate) });
        }
        self.frames_decoded += block.len() / layout.channels();
        if let Some(native) = &mut self.native {
            native.samples.extend_from_slice(block);
        }
        if layout.channels() > 2 {
            // The networks find the voice in the middle of a stereo image, where a centre channel belongs.
            self.downmix.clear();
            layout.append_stereo(block, &mut self.downmix);
            resampler.push(&self.downmix, &mut self.resampled.samples)?;
        } else {
            resampler.push(block, &mut self.resampled.samples)?;
        }
        self.resampler = Some(resampler);
        Ok(())
    }
}

fn in_file(input: &Input, error: cantus_audio::Error) -> Error {
    match &input.path {
        Some(path) => Error::from(error).in_file(path),
        None => error.into(),
    }
}
