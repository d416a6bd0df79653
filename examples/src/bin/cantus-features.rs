//! Writes a recording's samples or features as a NumPy array.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cantus::audio::{Audio, Decoder};
use cantus::features::{Deltas, Extract, Mel, Mfcc, MfccConfig, Moments, Smooth, Stft, normalise};
use cantus::ndarray::Array2;
use cantus_examples::{AudioFile, Common, Content, check_extension, deliver, protect_inputs};
use clap::{Parser, ValueEnum};
use ndarray_npy::WriteNpyExt;

/// The frames to each side over which `--deltas` measures a slope, as in HTK and Kaldi.
const DELTA_WIDTH: usize = 2;

const EXAMPLE: &str =
    "Example:\n  cantus-features song.flac --kind mfcc --preset kaldi --deltas 2 -o mfcc.npy";

/// Writes a recording's samples or features as a NumPy array of 32-bit floats, frames by dimensions.
#[derive(Parser)]
#[command(name = "cantus-features", version, after_help = EXAMPLE)]
struct Arguments {
    /// The audio file, or - for standard input
    audio: PathBuf,
    /// What to compute
    #[arg(long, value_enum, ignore_case = true, default_value_t = Kind::Mfcc)]
    kind: Kind,
    /// Whose defaults to use, at the file's own rate
    #[arg(long, value_enum, ignore_case = true, default_value_t = Preset::Librosa)]
    preset: Preset,
    /// Append time derivatives up to this order
    #[arg(long, default_value_t = 0, value_name = "ORDER", value_parser = clap::value_parser!(u8).range(..=8))]
    deltas: u8,
    /// Give each dimension mean 0 and variance 1 (CMVN)
    #[arg(long)]
    normalise: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// The decoded samples, frames by channels
    Samples,
    /// STFT magnitudes of the channels' mean
    Spectrogram,
    /// Log-mel bands of the channels' mean
    #[value(alias = "fbank")]
    Mel,
    /// Cepstral coefficients of the channels' mean
    Mfcc,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    Librosa,
    Kaldi,
    Htk,
}

impl Preset {
    fn config(self, rate: u32) -> MfccConfig {
        match self {
            Self::Librosa => MfccConfig::librosa(rate),
            Self::Kaldi => MfccConfig::kaldi(rate),
            Self::Htk => MfccConfig::htk(rate),
        }
    }
}

fn decode(decoder: Decoder, kind: Kind) -> Result<Audio, cantus::audio::Error> {
    match kind {
        Kind::Samples => decoder.read_to_end(),
        _ => decoder.mono()?.read_to_end(),
    }
}

fn compute(audio: Audio, arguments: &Arguments) -> Result<Array2<f32>, cantus::features::Error> {
    let config = arguments.preset.config(audio.rate());
    let mut frames = match arguments.kind {
        Kind::Samples => Array2::from_shape_vec((audio.frames(), audio.channels()), audio.into_samples())
            .expect("audio is whole frames"),
        Kind::Spectrogram => {
            Stft::new(config.mel.stft)?.forward(audio.samples())?.mapv(|bin| bin.norm_sqr().sqrt())
        }
        Kind::Mel => Mel::new(&config.mel)?.compute(audio.samples())?,
        Kind::Mfcc => Mfcc::new(&config)?.compute(audio.samples())?,
    };
    if arguments.deltas > 0 {
        frames = Deltas::new(arguments.deltas.into(), DELTA_WIDTH)?.apply(frames.view())?;
    }
    if arguments.normalise {
        frames = normalise(frames.view(), Moments::MeanAndVariance)?;
    }
    Ok(frames)
}

fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.audio;
    let output = arguments.common.output.as_deref();
    protect_inputs(&[output], &[path])?;
    check_extension(output, Content::Npy)?;

    let file = AudioFile::open(path)?;
    let audio =
        decode(file.decoder()?, arguments.kind).map_err(|error| cantus::Error::from(error).in_file(path))?;
    file.warn(audio.damage());
    let frames = compute(audio, arguments).map_err(|error| cantus::Error::from(error).in_file(path))?;
    let mut bytes = Vec::new();
    frames.write_npy(&mut bytes)?;
    deliver(output, &bytes)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| run(&arguments))
}
