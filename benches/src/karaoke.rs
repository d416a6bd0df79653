//! Clips whose voice and backing are apart: MIR-1K, with an index or as published.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cantus::eval::{MelodyScores, gnsdr, melody_scores};
use cantus::math::dot;
use cantus::separate::{Melody, Spectrogram};
use cantus::{Audio, Separator};
use rayon::prelude::*;
use serde::Deserialize;

use crate::{decode, table};

/// Label `i` is centred on `(i + 1)` times this many seconds.
pub const LABEL_SECONDS: f64 = 0.02;

/// A voice and its backing.
#[derive(Debug, Clone)]
pub struct Clip {
    /// The voice.
    pub voice: Audio,
    /// The backing.
    pub backing: Audio,
    /// Who sings.
    pub singer: String,
    /// Which of their songs.
    pub song: String,
    /// Times and hertz, 0 where unvoiced.
    pub melody: Vec<(f64, f64)>,
    /// Whether each label's frame is sung.
    pub vocal: Vec<bool>,
}

impl Clip {
    /// A clip named `SINGER_SONG_PART`, with its labels as white-space separated numbers.
    pub fn new(name: &str, [voice, backing]: [Audio; 2], midi_pitches: &str, vocal: &str) -> Result<Self> {
        let row = |(index, midi): (usize, &str)| {
            let midi: f64 = midi.parse()?;
            Ok((
                LABEL_SECONDS * (index + 1) as f64,
                if midi > 0.0 { 440.0 * ((midi - 69.0) / 12.0).exp2() } else { 0.0 },
            ))
        };
        let mut parts = name.split('_').map(String::from);
        Ok(Self {
            voice,
            backing,
            singer: parts.next().unwrap_or_default(),
            song: parts.next().unwrap_or_default(),
            melody: midi_pitches.split_whitespace().enumerate().map(row).collect::<Result<_>>()?,
            vocal: vocal.chars().filter_map(|flag| Some(flag.to_digit(2)? == 1)).collect(),
        })
    }

    /// The mixture with the voice `level` decibels above the backing, or as recorded.
    pub fn mixed(&self, level: Option<f32>) -> Result<Audio> {
        let voice = self.voice.samples();
        let backing = self.backing.samples();
        let gain = level.map_or(1.0, |level| {
            (dot(voice, voice) / dot(backing, backing)).sqrt() * 10_f32.powf(-level / 20.0)
        });
        let samples =
            voice.iter().zip(backing).map(|(voice, backing)| 0.5 * (voice + gain * backing)).collect();
        Ok(Audio::new(samples, self.voice.channels(), self.voice.rate())?)
    }

    /// MIREX's figures for a melody that was tracked in it.
    pub fn melody_scores(&self, melody: &Melody) -> Result<MelodyScores> {
        let times = (0..).map(|frame| f64::from(frame) * Spectrogram::FRAME_SECONDS);
        let rows: Vec<_> =
            times.zip(melody.pitches.iter().map(|pitch| pitch.signed_hertz().into())).collect();
        Ok(melody_scores(&self.melody, &rows)?)
    }
}

/// The voice's gain in SDR over mixtures at `level` decibels, weighted by the clips' lengths.
pub fn vocal_gnsdr(separator: &Separator, clips: &[Clip], level: f32) -> Result<f64> {
    let weighted_gain = |clip: &Clip| {
        let mixture = clip.mixed(Some(level))?;
        let voice = separator.separate(&mixture)?.voice;
        Ok(clip.voice.seconds() * gnsdr([[clip.voice.samples(), mixture.samples(), voice.samples()]])?)
    };
    let gains: Vec<f64> = clips.par_iter().map(weighted_gain).collect::<Result<_>>()?;
    Ok(gains.iter().sum::<f64>() / clips.iter().map(|clip| clip.voice.seconds()).sum::<f64>())
}

/// The published files hold the backing on the left and the voice on the right.
fn published(root: &Path, wav: &Path) -> Result<Clip> {
    let audio = decode(wav)?;
    let name = wav.file_stem().unwrap_or_default().to_string_lossy();
    let channel =
        |first| Audio::new(audio.samples().iter().skip(first).step_by(2).copied().collect(), 1, audio.rate());
    let labels = |path: PathBuf| std::fs::read_to_string(&path).with_context(|| path.display().to_string());
    let pitches = labels(root.join(format!("PitchLabel/{name}.pv")))?;
    Clip::new(
        &name,
        [channel(1)?, channel(0)?],
        &pitches,
        &labels(root.join(format!("vocal-nonvocalLabel/{name}.vocal")))?,
    )
}

/// Every `step`th clip, from a data folder or from the root of the published set.
pub fn mir_1k(data: &Path, step: usize) -> Result<Vec<Clip>> {
    #[derive(Deserialize)]
    struct Row {
        stem: String,
        midi_pitch: String,
        vocal: String,
    }
    if data.join("Wavfile").is_dir() {
        let files = cantus_collection::files_in(&data.join("Wavfile"), &["wav"])?;
        return files.par_iter().step_by(step).map(|wav| published(data, wav)).collect();
    }
    let clip = |row: &Row| {
        let part = |name: &str| decode(&data.join(format!("mir-1k/{}.{name}.opus", row.stem)));
        let name = row.stem.rsplit('/').next().unwrap_or_default();
        Clip::new(name, [part("voice")?, part("backing")?], &row.midi_pitch, &row.vocal)
    };
    table(&data.join("mir-1k/index.tsv"))?.par_iter().step_by(step).map(clip).collect()
}

#[test]
fn mir_1k_is_read_as_published() {
    let root = tempfile::tempdir().unwrap();
    let mut wav = std::io::Cursor::new(Vec::new());
    Audio::new([0.25, -0.5].repeat(1280), 2, 16_000).unwrap().write_wav(&mut wav).unwrap();
    for (name, bytes) in [
        ("Wavfile/amy_12_03.wav", &wav.get_ref()[..]),
        ("PitchLabel/amy_12_03.pv", b"0\r\n69\r\n57.000000\r\n"),
        ("vocal-nonvocalLabel/amy_12_03.vocal", b"0\r\n1\r\n1\r\n"),
    ] {
        let path = root.path().join(name);
        std::fs::create_dir(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let [clip] = &mir_1k(root.path(), 1).unwrap()[..] else { panic!("there is one clip") };
    assert_eq!((&*clip.singer, &*clip.song), ("amy", "12"));
    assert_eq!([clip.backing.samples(), clip.voice.samples()], [[0.25; 1280], [-0.5; 1280]]);
    assert_eq!(clip.melody, [(0.02, 0.0), (0.04, 440.0), (0.06, 220.0)]);
    assert_eq!(clip.vocal, [false, true, true]);
}
