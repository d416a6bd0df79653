//! Sets of solo singing and of single instruments.

use std::path::{Path, PathBuf};

use cantus_lyrics::Phone;

use super::index::{Row, load_rows};
use crate::Error;
use crate::take::{Segment, Take, divide, power, samples};

/// The block whose level decides whether an unlabelled voice sounds, in samples.
const LEVEL_BLOCK: usize = samples(0.02);
/// A block is silent if the recording's mean power is this many times its own: 24 dB.
const SILENCE_RATIO: f32 = 250.0;
/// Shorter dips are consonants. In samples.
const SHORTEST_REST: usize = samples(0.15);
/// Shorter sounds are clicks and breaths. In samples.
const SHORTEST_SOUND: usize = samples(0.1);

/// The phones that a label of the English sung sets stands for; none for a breath or a pause.
///
/// ```
/// use cantus_train::corpus::sung_phones;
///
/// assert_eq!(sung_phones("tr"), cantus_lyrics::Phone::sequence("T R"));
/// assert!(sung_phones("SP").is_empty());
/// ```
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

/// The English phones nearest to a Japanese one. The five vowels and the tapped r are mapped as in Spanish.
fn japanese_phones(label: &str) -> Vec<Phone> {
    Phone::sequence(match label {
        "a" => "AA",
        "e" => "EH",
        "i" | "I" => "IY",
        "o" | "O" => "OW",
        "u" | "U" => "UW",
        "h" => "HH",
        "j" => "JH",
        "ts" => "T S",
        "by" => "B Y",
        "gy" => "G Y",
        "hy" => "HH Y",
        "ky" => "K Y",
        "my" => "M Y",
        "ny" => "N Y",
        "py" => "P Y",
        "ry" => "R Y",
        "pau" | "sil" | "br" | "cl" => "",
        other => other,
    })
}

/// Whether a song of the Japanese set is kept for measuring: those whose number divides by five.
///
/// ```
/// use cantus_train::corpus::is_held_out_song;
///
/// assert!(is_held_out_song("pjs/pjs015.opus") && !is_held_out_song("nit/003.opus"));
/// ```
pub fn is_held_out_song(path: &str) -> bool {
    let stem = Path::new(path).file_stem().and_then(|stem| stem.to_str());
    stem.is_some_and(|stem| stem.ends_with(['0', '5']))
}

/// A row with the columns `phones` and `phone_ends`. A label that stands for several phones is divided evenly.
fn timed_take(row: &Row, phones_of: fn(&str) -> Vec<Phone>) -> Result<Take, Error> {
    let samples = row.samples()?;
    let spans = row.spans("phone_ends", samples.len())?;
    let mut segments = Vec::new();
    // The sets do not mark words, so only a phone after a rest is known to start one.
    let mut after_rest = true;
    for (label, span) in row.field("phones")?.split(' ').zip(spans) {
        let phones = phones_of(label);
        for (&phone, span) in phones.iter().zip(divide(span, phones.len())) {
            segments.push(Segment { phone: Some(phone), span, starts_word: after_rest });
            after_rest = false;
        }
        if phones.is_empty() {
            after_rest = true;
        }
    }
    Ok(Take { samples, segments })
}

/// Finds where a solo voice sounds by its level, and labels all of that as `phone`.
fn take_by_level(samples: Vec<f32>, phone: Option<Phone>) -> Take {
    let threshold = power(&samples) / SILENCE_RATIO;
    let mut segments: Vec<Segment> = Vec::new();
    for (index, block) in samples.chunks(LEVEL_BLOCK).enumerate() {
        if power(block) <= threshold {
            continue;
        }
        let start = index * LEVEL_BLOCK;
        let end = start + block.len();
        match segments.last_mut() {
            Some(last) if start - last.span.end < SHORTEST_REST => last.span.end = end,
            _ => segments.push(Segment { phone, span: start..end, starts_word: true }),
        }
    }
    segments.retain(|segment| segment.span.len() > SHORTEST_SOUND);
    Take { samples, segments }
}

/// Cuts segments into pieces of at most a second, so that a clip can start anywhere in unbroken singing.
pub fn with_short_segments(take: Take) -> Take {
    let mut segments = Vec::new();
    for segment in &take.segments {
        let count = segment.span.len().div_ceil(samples(1.0));
        segments.extend(divide(segment.span.clone(), count).map(|span| Segment { span, ..*segment }));
    }
    Take { samples: take.samples, segments }
}

/// English singing with timed phones.
pub fn english_singing(folder: &Path) -> Result<Vec<Take>, Error> {
    load_rows(folder, |row| timed_take(row, sung_phones).map(Some))
}

/// Japanese singing with timed phones, without the songs of [`is_held_out_song`].
pub fn japanese_singing(folder: &Path) -> Result<Vec<Take>, Error> {
    load_rows(folder, |row| {
        if is_held_out_song(row.field("path")?) {
            return Ok(None);
        }
        timed_take(row, japanese_phones).map(Some)
    })
}

/// Exercises on the vowel that the column `vowel` names: a, e, i, o or u, which sound as in Japanese.
pub fn sung_vowels(folder: &Path) -> Result<Vec<Take>, Error> {
    load_rows(folder, |row| {
        let vowel = japanese_phones(row.field("vowel")?).first().copied();
        Ok(Some(take_by_level(row.samples()?, vowel)))
    })
}

/// Solo singing without labels. Rows whose `part` is a band or whose `kind` is an instrument are passed over.
pub fn unlabelled_singing(folder: &Path) -> Result<Vec<Take>, Error> {
    load_rows(folder, |row| {
        if row.optional("part") == Some("band") || row.optional("kind") == Some("instrument") {
            return Ok(None);
        }
        Ok(Some(take_by_level(row.samples()?, None)))
    })
}

/// The files of the stems whose column `part` is as given.
pub fn stems(folder: &Path, part: &str) -> Result<Vec<PathBuf>, Error> {
    load_rows(folder, |row| if row.field("part")? == part { row.path().map(Some) } else { Ok(None) })
}

/// The single notes in each of the recordings that are `named`, by the column `note_ends`.
pub fn instrument_notes(folder: &Path, named: &[&str]) -> Result<Vec<Vec<Vec<f32>>>, Error> {
    load_rows(folder, |row| {
        if !named.contains(&row.field("path")?) {
            return Ok(None);
        }
        let samples = row.samples()?;
        let mut spans = row.spans("note_ends", samples.len())?;
        spans.retain(|span| !span.is_empty());
        Ok(Some(spans.into_iter().map(|span| samples[span].to_vec()).collect()))
    })
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    #[test]
    fn levels_bridge_consonants_and_drop_clicks() {
        let parts = [(0.0, 0.4), (1.0, 0.6), (0.0, 0.1), (1.0, 0.9), (0.0, 1.0), (1.0, 0.04), (0.0, 1.0)];
        let sound = parts.iter().flat_map(|&(level, seconds)| vec![level; samples(seconds)]).collect();
        let spans = |take: &Take| take.segments.iter().map(|sung| sung.span.clone()).collect::<Vec<_>>();
        let take = take_by_level(sound, None);
        assert_eq!(spans(&take), [Range { start: 6400, end: 32_000 }]);
        assert_eq!(spans(&with_short_segments(take)), [6400..19_200, 19_200..32_000]);
    }

    #[test]
    fn japanese_labels_become_english_phones() {
        let phones: Vec<Phone> = "pau ky o cl ts U N sh a br".split(' ').flat_map(japanese_phones).collect();
        assert_eq!(phones, Phone::sequence("K Y OW T S UW N SH AA"));
    }
}
