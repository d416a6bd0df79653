//! Melody, separation and singers on a part of MIR-1K, mixed at 0 dB.

use std::path::Path;

use anyhow::{Context, Result};
use cantus::eval::MelodyScores;
use cantus::singer::{SingersParams, Timbre, TimbreExtractor};
use cantus::{Method, Separator};
use cantus_benches::{Clip, mean, mir_1k, share, vocal_gnsdr};
use rayon::prelude::*;

use crate::bound::{Figure, at_least};

/// Singers are learned from every third clip, and the other figures use every third of those.
const STEP: usize = 3;

/// Learns each singer from all songs but their first, and names the singers of those.
fn singers_named(clips: &[Clip]) -> Result<f64> {
    let extractor = TimbreExtractor::new()?;
    let params = SingersParams::default();
    let timbre = |clip: &Clip| Ok(extractor.timbre(&clip.mixed(Some(0.0))?, params.preparation)?);
    let timbres: Vec<Timbre> = clips.par_iter().map(timbre).collect::<Result<_>>()?;

    let mut learned = Vec::new();
    let mut held_out = Vec::new();
    for (clip, timbre) in clips.iter().zip(&timbres) {
        let first = clips.iter().find(|other| other.singer == clip.singer).context("no clips")?;
        let part = if clip.song == first.song { &mut held_out } else { &mut learned };
        part.push((timbre, clip.singer.as_str()));
    }
    let singers = params.fit(&learned)?;
    let is_right = |&(timbre, name): &(&Timbre, &str)| Ok(singers.identify(timbre)?.label() == name);
    Ok(share(held_out.iter().map(is_right).collect::<Result<Vec<_>>>()?))
}

pub fn figures(data: &Path) -> Result<Vec<Figure>> {
    let clips = mir_1k(data, STEP)?;
    let few: Vec<Clip> = clips.iter().step_by(STEP).cloned().collect();
    let separator = Separator::new(Method::Neural)?;
    let of_mixture = |clip: &Clip| clip.melody_scores(&separator.melody(&clip.mixed(Some(0.0))?)?);
    let of_solo = |clip: &Clip| clip.melody_scores(&cantus::solo_melody(&clip.voice)?);
    let mixtures: Vec<MelodyScores> = few.par_iter().map(of_mixture).collect::<Result<_>>()?;
    let solos: Vec<MelodyScores> = few.par_iter().map(of_solo).collect::<Result<_>>()?;
    let gnsdr = |method| vocal_gnsdr(&separator.with_method(method), &few, 0.0);
    Ok(vec![
        at_least("MIR-1K: raw pitch", mean(mixtures.iter().map(|scores| scores.raw_pitch)), 0.88),
        at_least("MIR-1K: overall melody", mean(mixtures.iter().map(|scores| scores.overall)), 0.833),
        at_least("MIR-1K: raw pitch, solo by pYIN", mean(solos.iter().map(|scores| scores.raw_pitch)), 0.98),
        at_least("MIR-1K: GNSDR (dB), neural", gnsdr(Method::Neural)?, 8.6),
        at_least("MIR-1K: GNSDR (dB), NMF", gnsdr(Method::Nmf)?, 8.35),
        at_least("MIR-1K: GNSDR (dB), sinusoidal", gnsdr(Method::Sinusoidal)?, 8.35),
        at_least("MIR-1K: singers named", singers_named(&clips)?, 0.78),
    ])
}
