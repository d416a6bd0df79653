//! What each kind of adaptation does to a model of speech.

use std::sync::Arc;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::adapt::{AdaptationParams, Sung};
use cantus::eval::{Edits, grouped_folds};
use cantus::lm::Model;
use cantus::lyrics::Phone;
use cantus::{Audio, Listener, Transcriber};
use cantus_benches::{Row, header, row};
use rayon::prelude::*;

use crate::paper::as_in_paper;
use crate::sets::{Set, cells, edits};

/// The clips played slower and faster in turn, which moves their formants as those of other singers lie.
pub fn at_six_speeds(clips: &[(Row, Audio)]) -> Result<Vec<(Row, Audio)>> {
    let replay = |((row, audio), percent): (&(Row, Audio), u32)| {
        Ok((
            row.clone(),
            Audio::new(audio.samples().to_vec(), audio.channels(), audio.rate() * percent / 100)?,
        ))
    };
    clips.iter().zip([75, 85, 90, 100, 110, 120].into_iter().cycle()).map(replay).collect()
}

pub fn with_phones(clips: &[(Row, Audio)]) -> Result<Vec<Sung>> {
    clips
        .par_iter()
        .map(|(row, audio)| {
            Ok(Sung::with_phones(&audio.into(), &Phone::sequence(&row.phone_names().join(" ")))?)
        })
        .collect()
}

/// Phone recognition with a bigram on some of the labelled clips.
fn test(model: AcousticModel, bigram: &Arc<Model>, set: &Set, items: &[usize]) -> Result<Edits> {
    let listener = Listener::from(model);
    let heard =
        items.par_iter().map(|&item| listener.listen(&set.audio[item])).collect::<Result<Vec<_>, _>>()?;
    edits(
        &as_in_paper(Transcriber::of_phones(listener, bigram.clone())?),
        &heard,
        &items.iter().map(|&item| set.phones[item].clone()).collect::<Vec<_>>(),
    )
}

pub fn print(
    speech: &AcousticModel,
    other_singer: &[&Sung],
    other_voices: &[&Sung],
    bigram: &Arc<Model>,
    set: &Set,
) -> Result<()> {
    header(["Adaptation, solo phones with a bigram", "Correct", "Accuracy"]);
    let all: Vec<usize> = (0..set.rows.len()).collect();
    row("None", cells(test(speech.clone(), bigram, set, &all)?));
    let listed = [
        "mllr",
        "cmllr:diagonal",
        "cmllr:block",
        "cmllr",
        "cmllr:3",
        "cmllr:8",
        "cmllr:22",
        "cmllr:tree",
        "map",
    ];
    let singles =
        listed.into_iter().map(|pass| Ok((format!("`{pass}`"), AdaptationParams(vec![pass.parse()?]))));
    let presets = [
        ("The paper's two passes", AdaptationParams::paper()),
        ("Default passes", AdaptationParams::default()),
    ];
    for (name, params) in singles
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .chain(presets.clone().map(|(name, params)| (name.into(), params)))
    {
        row(
            &format!("{name}, to another singer"),
            cells(test(params.fit(speech, other_singer)?, bigram, set, &all)?),
        );
    }
    for (name, params) in &presets {
        row(
            &format!("{name}, to that singer at six speeds"),
            cells(test(params.fit(speech, other_voices)?, bigram, set, &all)?),
        );
    }
    let first_pass = as_in_paper(Transcriber::of_phones(speech.clone(), bigram.clone())?);
    let own = with_phones(&set.rows.iter().cloned().zip(set.audio.iter().cloned()).collect::<Vec<_>>())?;
    let decoded = set
        .audio
        .par_iter()
        .map(|audio| Sung::decoded(&audio.into(), &first_pass))
        .collect::<Result<Vec<_>, _>>()?;
    let folds = grouped_folds(&set.rows.iter().map(|row| &row.song).collect::<Vec<_>>(), 5)?;
    for ((name, params), kind, singing) in
        [(&presets[0], "", &own), (&presets[1], "", &own), (&presets[0], ", from a first decoding", &decoded)]
    {
        let fold = |fold: &cantus::eval::Fold| {
            test(
                params.fit(speech, &fold.train.iter().map(|&item| &singing[item]).collect::<Vec<_>>())?,
                bigram,
                set,
                &fold.test,
            )
        };
        row(
            &format!("{name}, to the singer's other songs{kind}"),
            cells(folds.iter().map(fold).sum::<Result<_>>()?),
        );
    }
    Ok(())
}
