//! Writes a recording's samples or features as a NumPy array.

use std::path::PathBuf;
use std::process::ExitCode;

use cantus::features::{Deltas, Extract, Mel, Mfcc, MfccConfig, Moments, Smooth, Stft, normalise};
use cantus::ndarray::Array2;
use cantus_examples::{Common, deliver, protect_inputs};
use clap::{Parser, ValueEnum};
use ndarray_npy::WriteNpyExt;

/// Writes a recording's samples or features as a NumPy array of 32-bit floats, frames by dimensions.
#[derive(Parser)]
#[command(name = "cantus-features", version)]
struct Arguments {
    /// The audio file
    audio: PathBuf,
    /// What to compute
    #[arg(long, value_enum, ignore_case = true, default_value_t = Kind::Mfcc)]
    kind: Kind,
    /// Whose defaults to use, at the file's own rate
    #[arg(long, value_enum, ignore_case = true, default_value_t = Preset::Librosa)]
    preset: Preset,
    /// Append time derivatives up to this order
    #[arg(long, default_value_t = 0, value_name = "ORDER")]
    deltas: usize,
    /// Give each dimension mean 0 and variance 1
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

fn compute(arguments: &Arguments) -> Result<Array2<f32>, cantus::Error> {
    let decoder = cantus::audio::Decoder::open(&arguments.audio)?;
    let audio =
        if matches!(arguments.kind, Kind::Samples) { decoder } else { decoder.mono()? }.read_to_end()?;
    let config = match arguments.preset {
        Preset::Librosa => MfccConfig::librosa(audio.rate()),
        Preset::Kaldi => MfccConfig::kaldi(audio.rate()),
        Preset::Htk => MfccConfig::htk(audio.rate()),
    };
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
        frames = Deltas::new(arguments.deltas, 2)?.apply(frames.view())?;
    }
    Ok(if arguments.normalise { normalise(frames.view(), Moments::MeanAndVariance)? } else { frames })
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let output = arguments.common.output.as_deref();
    arguments.common.run(|| {
        protect_inputs(&[output], &[&arguments.audio])?;
        let frames = compute(&arguments).map_err(|error| error.in_file(&arguments.audio))?;
        let mut bytes = Vec::new();
        frames.write_npy(&mut bytes)?;
        deliver(output, &bytes)
    })
}
