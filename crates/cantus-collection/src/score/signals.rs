//! Scores what runs along a recording: its melody, its separated voice and its voice activity.

use std::path::Path;

use cantus::Audio;
use cantus::audio::{Decoder, check_seconds};
use cantus_eval::{Confusion, melody_scores, sdr, si_sdr};

use super::figures::Figures;
use super::pairing::Pair;
use crate::numbers::{ColumnNames, NumberTable};
use crate::text::read_text;
use crate::{Error, read_labels};

const TIME: ColumnNames = &["time", "seconds"];
const FREQUENCY: ColumnNames = &["freq", "frequency", "hertz", "hz", "f0", "pitch"];
/// Voice activity is compared at steps of this many seconds.
const FRAME_SECONDS: f64 = 0.01;

fn parse_melody(text: &str) -> Result<Vec<(f64, f64)>, Error> {
    let table =
        NumberTable::new(text, [TIME, FREQUENCY], "2 numbers, a time in seconds and a frequency in hertz");
    table.read(|[seconds, hertz], _| Ok((seconds, hertz)))
}

pub fn melody_figures(pair: &Pair) -> Result<Figures, Error> {
    let reference = read_text(&pair.reference, parse_melody)?;
    let estimate = read_text(&pair.estimate, parse_melody)?;
    let scores = melody_scores(&reference, &estimate)?;
    Ok(Figures::of(&[
        ("overall_accuracy", scores.overall),
        ("raw_pitch_accuracy", scores.raw_pitch),
        ("raw_chroma_accuracy", scores.raw_chroma),
        ("voicing_recall", scores.voicing_recall),
        ("voicing_false_alarm", scores.voicing_false_alarm),
    ]))
}

fn read_audio(path: &Path) -> Result<Audio, Error> {
    let decoder = if cantus_store::is_standard_stream(path) {
        Decoder::from_reader(std::io::stdin().lock())
    } else {
        Decoder::open(path)
    };
    decoder.and_then(Decoder::read_to_end).map_err(|error| match error {
        cantus::audio::Error::Io(error) => cantus_store::Error::from(error).in_file(path).into(),
        other => Error::from(other).in_file(path),
    })
}

pub fn separation_figures(pair: &Pair) -> Result<Figures, Error> {
    let reference = read_audio(&pair.reference)?;
    let estimate = read_audio(&pair.estimate)?;
    let mut damaged = Vec::new();
    for (path, audio) in [(&pair.reference, &reference), (&pair.estimate, &estimate)] {
        if !audio.damage().is_empty() {
            damaged.push((path.clone(), audio.damage().to_vec()));
        }
    }
    let estimate = estimate.resampled(reference.rate())?.to_mono();
    let reference = reference.to_mono();
    let figures =
        Figures::of(&[("sdr", sdr(&reference, &estimate)?), ("si_sdr", si_sdr(&reference, &estimate)?)]);
    Ok(Figures { damaged, ..figures })
}

/// Whether somebody sings in each frame.
#[derive(Default)]
pub struct VocalFrames {
    reference: Vec<bool>,
    estimate: Vec<bool>,
}

pub fn vocal_frames(pair: &Pair) -> Result<VocalFrames, Error> {
    let reference = read_labels(&pair.reference)?;
    let estimate = read_labels(&pair.estimate)?;
    let end = reference.0.iter().chain(&estimate.0).map(|segment| segment.end).fold(0.0, f64::max);
    check_seconds(end)?;
    let count = (end / FRAME_SECONDS).round() as usize;
    let first_centre = FRAME_SECONDS / 2.0;
    Ok(VocalFrames {
        reference: reference.sampled(first_centre, FRAME_SECONDS, count),
        estimate: estimate.sampled(first_centre, FRAME_SECONDS, count),
    })
}

pub fn detection_figures(songs: Vec<VocalFrames>) -> Result<Figures, Error> {
    let mut pooled = VocalFrames::default();
    for song in songs {
        pooled.reference.extend(song.reference);
        pooled.estimate.extend(song.estimate);
    }
    let confusion = Confusion::new(&pooled.reference, &pooled.estimate)?;
    Ok(Figures::of(&[
        ("accuracy", confusion.accuracy()),
        ("precision", confusion.precision(&true)),
        ("recall", confusion.recall(&true)),
        ("f_score", confusion.f_score(&true)),
    ]))
}
