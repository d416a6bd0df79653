//! Measures melody tracking and separation, and prints Markdown tables.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cantus::eval::{MelodyScores, si_sdr, source_scores};
use cantus::separate::{Melody, VoiceModel};
use cantus::{Audio, Method, Separator, Stored};
use cantus_benches::{Clip, header, mean, mir_1k, percent, row, vocal_gnsdr};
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

fn print_melody_row(
    name: &str,
    clips: &[Clip],
    track: impl Fn(&Clip) -> Result<Melody> + Sync,
) -> Result<()> {
    let scores: Vec<MelodyScores> =
        clips.par_iter().map(|clip| clip.melody_scores(&track(clip)?)).collect::<Result<_>>()?;
    let cell = |figure: fn(&MelodyScores) -> f64| percent(mean(scores.iter().map(figure)));
    let cells = [
        cell(|scores| scores.raw_pitch),
        cell(|scores| scores.overall),
        cell(|scores| scores.voicing_recall),
        cell(|scores| scores.voicing_false_alarm),
    ];
    row(name, cells);
    Ok(())
}

fn print_melody(separator: &Separator, clips: &[Clip], levels: &[f32]) -> Result<()> {
    header(["Melody", "Raw pitch", "Overall", "Voicing recall", "False alarms"]);
    for &level in levels {
        let track = |clip: &Clip| Ok(separator.melody(&clip.mixed(Some(level))?)?);
        print_melody_row(&format!("Mixture at {level} dB"), clips, track)?;
    }
    print_melody_row("Solo voice", clips, |clip| Ok(separator.melody(&clip.voice)?))?;
    print_melody_row("Solo voice, pYIN", clips, |clip| Ok(cantus::solo_melody(&clip.voice)?))
}

fn print_gnsdr(separator: &Separator, clips: &[Clip], levels: &[f32]) -> Result<()> {
    let columns: Vec<String> = levels.iter().map(|level| format!("{level} dB")).collect();
    header(["Vocal GNSDR (dB)"].into_iter().chain(columns.iter().map(String::as_str)));
    // MIR-1K is mono, so it has no azimuth.
    for (name, method) in Method::ALL.into_iter().filter(|(_, method)| *method != Method::Azimuth) {
        let cell =
            |&level: &f32| Ok(format!("{:.1}", vocal_gnsdr(&separator.with_method(method), clips, level)?));
        row(&format!("`{name}`"), levels.iter().map(cell).collect::<Result<Vec<_>>>()?);
    }
    Ok(())
}

/// The figures of one studio excerpt.
struct StudioFigures {
    si_sdr_gain: f64,
    sir: f64,
    sar: f64,
    /// The share of the backing's energy that is taken for a voice when it plays alone.
    leak: f64,
}

fn energy(audio: &Audio) -> f64 {
    cantus::math::dot(audio.samples(), audio.samples()).into()
}

fn studio_figures(separator: &Separator, clip: &Clip) -> Result<StudioFigures> {
    let mixture = clip.mixed(None)?;
    let truth = clip.voice.samples();
    let voice = separator.separate(&mixture)?.voice;
    let scores = source_scores(&clip.voice.to_mono(), &[&clip.backing.to_mono()], &voice.to_mono())?;
    Ok(StudioFigures {
        si_sdr_gain: si_sdr(truth, voice.samples())? - si_sdr(truth, mixture.samples())?,
        sir: scores.sir,
        sar: scores.sar,
        leak: energy(&separator.separate(&clip.backing)?.voice) / energy(&clip.backing),
    })
}

fn musdb_excerpts(folder: &Path) -> Result<Vec<Clip>> {
    let mut excerpts = Vec::new();
    for path in cantus_collection::files_in(folder, &["opus"])? {
        if let Some(stem) = path.to_string_lossy().strip_suffix(".voice.opus") {
            let voice = cantus::audio::read(&path)?;
            let backing = cantus::audio::read(format!("{stem}.backing.opus"))?;
            excerpts.push(Clip::new("", [voice, backing], "", "")?);
        }
    }
    Ok(excerpts)
}

fn print_studio(separator: &Separator, excerpts: &[Clip]) -> Result<()> {
    header(["MUSDB excerpts (dB)", "SI-SDR gain", "SIR", "SAR", "Voice found in the backing alone"]);
    for (name, method) in Method::ALL {
        let separator = separator.with_method(method);
        let all: Vec<_> =
            excerpts.par_iter().map(|clip| studio_figures(&separator, clip)).collect::<Result<_>>()?;
        let mean_of = |figure: fn(&StudioFigures) -> f64| mean(all.iter().map(figure));
        let cells = [
            format!("{:.1}", mean_of(|excerpt| excerpt.si_sdr_gain)),
            format!("{:.1}", mean_of(|excerpt| excerpt.sir)),
            format!("{:.1}", mean_of(|excerpt| excerpt.sar)),
            format!("{:.0}", 10.0 * mean_of(|excerpt| excerpt.leak).log10()),
        ];
        row(&format!("`{name}`"), cells);
    }
    Ok(())
}

fn main() -> Result<()> {
    let Arguments { data, model, every, levels } = Arguments::parse();
    let model = model.map_or_else(VoiceModel::shipped, VoiceModel::load)?;
    let separator = Separator::from_parts(model, Method::Neural);
    let clips = mir_1k(&data, every.get())?;
    print_melody(&separator, &clips, &levels)?;
    print_gnsdr(&separator, &clips, &levels)?;
    let studio = data.join("musdb-excerpts");
    if studio.is_dir() {
        print_studio(&separator, &musdb_excerpts(&studio)?)?;
    }
    Ok(())
}
