//! Measures melody tracking and separation, and prints Markdown tables.

use std::path::PathBuf;

use anyhow::Result;
use cantus::audio::read;
use cantus::eval::{MelodyScores, gnsdr, melody_scores, si_sdr, source_scores};
use cantus::math::dot;
use cantus::separate::{Melody, Spectrogram, VoiceModel};
use cantus::{Method, Separator, Stored};
use cantus_benches::{Clip, mean, mir_1k};
use clap::Parser;
use rayon::prelude::*;

/// Measures melody tracking and separation on MIR-1K and MUSDB excerpts.
#[derive(Parser)]
struct Arguments {
    /// The folder of data sets, or the root of MIR-1K as published
    data: PathBuf,
    /// A model file instead of the shipped one
    #[arg(long)]
    model: Option<PathBuf>,
    /// Use only every Nth clip of MIR-1K
    #[arg(long, default_value = "1")]
    every: std::num::NonZeroUsize,
    /// The voice's levels over the backing, in decibels
    #[arg(long, default_value = "-5,0,5", value_delimiter = ',', allow_hyphen_values = true)]
    levels: Vec<f32>,
}

fn print_melody(name: &str, clips: &[Clip], track: impl Fn(&Clip) -> Result<Melody> + Sync) -> Result<()> {
    let score = |clip: &Clip| {
        let pitches = track(clip)?.pitches.into_iter().enumerate();
        let rows: Vec<_> = pitches
            .map(|(frame, pitch)| (frame as f64 * Spectrogram::FRAME_SECONDS, pitch.signed_hertz().into()))
            .collect();
        Ok(melody_scores(&clip.melody, &rows)?)
    };
    let scores: Vec<MelodyScores> = clips.par_iter().map(score).collect::<Result<_>>()?;
    let figures: [fn(&MelodyScores) -> f64; 4] =
        [|s| s.raw_pitch, |s| s.overall, |s| s.voicing_recall, |s| s.voicing_false_alarm];
    println!(
        "| {name} | {} |",
        figures.map(|figure| format!("{:.1}%", 100.0 * mean(scores.iter().map(figure)))).join(" | ")
    );
    Ok(())
}

fn vocal_gnsdr(separator: &Separator, clips: &[Clip], level: f32) -> Result<f64> {
    let gain = |clip: &Clip| {
        let mixture = clip.mixed(Some(level))?;
        let voice = separator.separate(&mixture)?.voice;
        Ok(clip.voice.seconds() * gnsdr([[clip.voice.samples(), mixture.samples(), voice.samples()]])?)
    };
    let gains: Vec<f64> = clips.par_iter().map(gain).collect::<Result<_>>()?;
    Ok(gains.iter().sum::<f64>() / clips.iter().map(|clip| clip.voice.seconds()).sum::<f64>())
}

/// The SI-SDR gain, SIR and SAR, and how far below the backing its separated "voice" is.
fn studio_figures(separator: &Separator, clip: &Clip) -> Result<[f64; 4]> {
    let mixture = clip.mixed(None)?;
    let (voice, truth) = (separator.separate(&mixture)?.voice, clip.voice.samples());
    let scores = source_scores(&clip.voice.to_mono(), &[&clip.backing.to_mono()], &voice.to_mono())?;
    let [leak, whole] = [&separator.separate(&clip.backing)?.voice, &clip.backing]
        .map(|audio| f64::from(dot(audio.samples(), audio.samples())));
    Ok([
        si_sdr(truth, voice.samples())? - si_sdr(truth, mixture.samples())?,
        scores.sir,
        scores.sar,
        leak / whole,
    ])
}

fn main() -> Result<()> {
    let Arguments { data, model, every, levels } = Arguments::parse();
    let model =
        std::sync::Arc::new(model.map_or_else(cantus::voice_model, |path| Ok(VoiceModel::load(path)?))?);
    let separator = |method| Separator::from_parts(model.clone(), method);
    let clips = mir_1k(&data, every.get())?;

    println!("| Melody | Raw pitch | Overall | Voicing recall | False alarms |\n|---|--:|--:|--:|--:|");
    for &level in &levels {
        print_melody(&format!("Mixture at {level} dB"), &clips, |clip| {
            Ok(separator(Method::Neural).melody(&clip.mixed(Some(level))?)?)
        })?;
    }
    print_melody("Solo voice", &clips, |clip| Ok(separator(Method::Neural).melody(&clip.voice)?))?;
    print_melody("Solo voice, pYIN", &clips, |clip| Ok(cantus::solo_melody(&clip.voice)?))?;

    println!(
        "\n| Vocal GNSDR (dB) |{}\n|---|{}",
        levels.iter().map(|level| format!(" {level} dB |")).collect::<String>(),
        "--:|".repeat(levels.len())
    );
    for (name, method) in Method::ALL.into_iter().filter(|(_, method)| *method != Method::Azimuth) {
        let cell = |&level: &f32| Ok(format!(" {:.1} |", vocal_gnsdr(&separator(method), &clips, level)?));
        println!("| `{name}` |{}", levels.iter().map(cell).collect::<Result<String>>()?);
    }

    if !data.join("musdb-excerpts").is_dir() {
        return Ok(());
    }
    let files = data.join("musdb-excerpts").read_dir()?.collect::<Result<Vec<_>, _>>()?;
    let stems =
        files.iter().filter_map(|file| Some(file.path().to_str()?.strip_suffix(".voice.opus")?.to_owned()));
    let part = |stem: &str, name: &str| read(format!("{stem}.{name}.opus"));
    let excerpts: Vec<Clip> = stems
        .map(|stem| Clip::new("", [part(&stem, "voice")?, part(&stem, "backing")?], "", ""))
        .collect::<Result<_>>()?;
    println!(
        "\n| MUSDB excerpts (dB) | SI-SDR gain | SIR | SAR | Voice found in the backing alone |\n|---|--:|--:|--:|--:|"
    );
    for (name, method) in Method::ALL {
        let figures: Vec<[f64; 4]> = excerpts
            .par_iter()
            .map(|clip| studio_figures(&separator(method), clip))
            .collect::<Result<_>>()?;
        let [gain, sir, sar, leak] = [0, 1, 2, 3].map(|column| mean(figures.iter().map(|row| row[column])));
        println!("| `{name}` | {gain:.1} | {sir:.1} | {sar:.1} | {:.0} |", 10.0 * leak.log10());
    }
    Ok(())
}
