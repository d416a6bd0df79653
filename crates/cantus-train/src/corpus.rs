//! Reads the training sets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cantus::acoustic::RATE;
use cantus_audio::{Audio, Decoder};
use cantus_lyrics::{Language, Phone};
use rayon::prelude::*;

use crate::take::{Segment, Take, samples};
use crate::{Error, in_file, read_text};

/// Speech of which only the words are known.
#[derive(Debug, Clone)]
pub struct Utterance {
    /// Mono samples at the models' rate.
    pub samples: Vec<f32>,
    /// The words.
    pub text: String,
    /// Their language.
    pub language: Language,
    /// Who speaks, where the set says.
    pub speaker: String,
}

/// Whether a speaker is in the half of Common Voice that a model for measuring never hears. Only that set has
/// identifiers of eight hexadecimal digits.
pub fn is_held_out(speaker: &str) -> bool {
    speaker.len() == 8 && u32::from_str_radix(speaker, 16).is_ok_and(|number| number % 2 == 1)
}

pub(crate) fn decode(path: &Path) -> Result<Audio, Error> {
    Decoder::open(path)
        .and_then(|decoder| decoder.resampled(RATE)?.read_to_end())
        .map_err(|cause| in_file(path, cause))
}

/// Decodes each recording listed in a set's `index.tsv`, and hands it to `make` with the named columns.
fn indexed<T: Send, const N: usize>(
    folder: &Path,
    columns: [&str; N],
    make: impl Fn(Vec<f32>, [&str; N]) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let index = folder.join("index.tsv");
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(&index);
    let rows: Result<Vec<HashMap<String, String>>, _> =
        reader.and_then(|mut reader| reader.deserialize().collect());
    let load = |row: &HashMap<String, String>| {
        let field = |name: &str| row.get(name).map_or("", String::as_str);
        make(decode(&folder.join(field("path")))?.to_mono(), columns.map(field))
    };
    rows.map_err(|cause| in_file(&index, cause))?.par_iter().map(load).collect()
}

/// A set with the columns `path`, `text` and, unless it is English, `language`.
pub fn transcribed(folder: &Path) -> Result<Vec<Utterance>, Error> {
    indexed(folder, ["text", "language", "speaker"], |samples, [text, language, speaker]| {
        let language = if language.is_empty() { Language::English } else { language.parse()? };
        Ok(Utterance { samples, text: text.into(), language, speaker: speaker.into() })
    })
}

/// The telephone prompts that `fetch-debian` puts in `folder`, without those that hold sound effects.
pub fn prompts(folder: &Path, language: Language) -> Result<Vec<Utterance>, Error> {
    let list = read_text(&folder.join(language.code()).with_extension("txt"))?;
    let entries = list
        .lines()
        .filter_map(|line| line.split_once(": "))
        .filter(|(_, text)| !text.contains(['[', '(', '<', '*', '#']));
    let files = entries.map(|(name, text)| (folder.join(language.code()).join(format!("{name}.wav")), text));
    let present = files.filter(|(path, _)| path.is_file());
    present
        .map(|(path, text)| {
            Ok(Utterance {
                samples: decode(&path)?.to_mono(),
                text: text.into(),
                language,
                speaker: String::new(),
            })
        })
        .collect()
}

/// The phones that a label of the sung sets stands for; none for a breath or a pause.
pub fn sung_phones(label: &str) -> Vec<Phone> {
    Phone::sequence(match label {
        "ax" => "AH",
        "dx" => "D",
        "dr" => "D R",
        "tr" => "T R",
        "oh" => "AO",
        other => other,
    })
}

/// A set with the columns `path`, `phones` and `phone_ends`.
pub fn timed(folder: &Path) -> Result<Vec<Take>, Error> {
    indexed(folder, ["phones", "phone_ends"], |audio, [names, ends]| {
        let (mut segments, mut start, mut after_rest) = (Vec::new(), 0, true);
        for (name, end) in names.split(' ').zip(ends.split(' ')) {
            let end =
                samples(end.parse().map_err(|cause| in_file(folder, cause))?).min(audio.len()).max(start);
            let phones = sung_phones(name);
            let edge = |index: usize| start + (end - start) * index / phones.len();
            for (index, &phone) in phones.iter().enumerate() {
                segments.push(Segment {
                    phone: Some(phone),
                    span: edge(index)..edge(index + 1),
                    starts_word: after_rest && index == 0,
                });
            }
            (start, after_rest) = (end, phones.is_empty());
        }
        Ok(Take { samples: audio, segments })
    })
}

/// Solo singing without labels. Whatever is within 24 dB of a clip's level counts as voice.
pub fn unlabelled(folder: &Path) -> Result<Vec<Take>, Error> {
    const BLOCK: usize = samples(0.02);
    indexed(folder, [], |audio, []| {
        let power = |block: &[f32]| cantus_math::dot(block, block) / block.len() as f32;
        let (least, mut segments) = (power(&audio) / 250.0, Vec::<Segment>::new());
        for (index, block) in audio.chunks(BLOCK).enumerate().filter(|(_, block)| power(block) > least) {
            let span = index * BLOCK..index * BLOCK + block.len();
            match segments.last_mut() {
                // Shorter dips are consonants.
                Some(last) if span.start - last.span.end < samples(0.15) => last.span.end = span.end,
                _ => segments.push(Segment { phone: None, span, starts_word: true }),
            }
        }
        segments.retain(|segment| segment.span.len() > samples(0.1));
        Ok(Take { samples: audio, segments })
    })
}

/// What a folder holds, in order.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let listing = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|cause| in_file(folder, cause))?;
    paths.sort();
    Ok(paths)
}
