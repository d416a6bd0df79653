//! Phones of solo singing, and the language of speech.

use std::path::Path;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::eval::Edits;
use cantus::language::LanguageIdentifier;
use cantus::{Audio, Language, Listener, Transcriber};
use cantus_benches::{Row, clips, share};
use cantus_train::corpus::is_held_out;
use rayon::prelude::*;

use crate::bound::{Figure, at_least};

fn phone_edits(data: &Path) -> Result<Edits> {
    let listener = Listener::for_recognition(AcousticModel::recogniser()?)?;
    let transcriber = Transcriber::of_phones(listener, cantus::phone_model(Language::English)?)?;
    let compare = |(row, audio): &(Row, Audio)| {
        let found = transcriber.transcribe(audio)?.to_text();
        Ok(Edits::htk(&row.phone_names(), &found.split_whitespace().collect::<Vec<_>>())?)
    };
    clips(data, "sung-floarea", |_| true)?.par_iter().step_by(3).map(compare).sum()
}

/// The share of the held-out speakers' sentences whose language is named.
fn languages_named(data: &Path) -> Result<f64> {
    let identifier = LanguageIdentifier::new()?;
    let speech = clips(data, "common-voice", |row| is_held_out(&row.speaker))?;
    let is_right = |(row, audio): &(Row, Audio)| Ok(identifier.identify(audio)?.label() == row.language);
    Ok(share(speech.par_iter().step_by(2).map(is_right).collect::<Result<Vec<_>>>()?))
}

pub fn figures(data: &Path) -> Result<Vec<Figure>> {
    Ok(vec![
        at_least("Solo singing: phone accuracy", phone_edits(data)?.accuracy(), 0.56),
        at_least("Speech: language right", languages_named(data)?, 0.65),
    ])
}
