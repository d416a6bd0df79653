//! UltraStar song files: a note for each sung syllable.

use std::ops::Range;

use super::{escaped, hundredths};
use crate::structure::plain;
use crate::{TimedLyrics, TimedWord};

/// The format counts quarters of a beat, so this makes each a hundredth of a second.
const BEATS_PER_MINUTE: u32 = 1500;
const MIDDLE_C: i32 = 60;
/// Pairs of letters that are not parted between syllables.
const CLUSTERS: &str = "bl br ch cl cr dr fl fr gl gn gr ph pl pr sh th tr wh";

/// When each syllable begins: with the consonant before its vowel.
fn syllable_starts(word: &TimedWord) -> Vec<f64> {
    let vowels = word.phones.iter().enumerate().filter(|(_, phone)| phone.phone.is_vowel()).skip(1);
    let start = |(index, _): (usize, _)| {
        word.phones[if word.phones[index - 1].phone.is_vowel() { index } else { index - 1 }].start
    };
    [word.start].into_iter().chain(vowels.map(start)).collect()
}

/// Cuts the text before its later runs of vowel letters. A syllable that gets no letters is `~`, a held note.
fn syllable_texts(text: &str, count: usize) -> Vec<&str> {
    let is_vowel = |letter: char| plain(&letter.to_string()).starts_with(['a', 'e', 'i', 'o', 'u', 'y']);
    let letters: Vec<(usize, char)> = text.char_indices().collect();
    let first_vowel = letters.iter().position(|&(_, letter)| is_vowel(letter)).unwrap_or(letters.len());
    let runs = (first_vowel + 2..letters.len())
        .filter(|&index| is_vowel(letters[index].1) && !is_vowel(letters[index - 1].1));
    let cut = |index: usize| {
        let pair = text[letters[index - 2].0..letters[index].0].to_lowercase();
        let consonants = if CLUSTERS.split(' ').any(|cluster| cluster == pair) {
            2
        } else {
            usize::from(letters[index - 1].1.is_alphabetic())
        };
        letters[index - consonants].0
    };
    let cuts: Vec<usize> = [0].into_iter().chain(runs.map(cut).take(count - 1)).chain([text.len()]).collect();
    cuts.array_windows()
        .map(|&[start, end]| &text[start..end])
        .chain(std::iter::repeat("~"))
        .take(count)
        .collect()
}

impl TimedLyrics {
    /// An UltraStar song file for the audio file named `audio`, whose name gives the title and, before ` - `, the
    /// artist. `pitch` gives the MIDI pitch between two times; a syllable without one is freestyle.
    pub fn to_ultrastar(&self, audio: &str, pitch: impl Fn(Range<f64>) -> Option<f32>) -> String {
        let audio = escaped(audio, |_| None);
        let name = audio.rsplit_once('.').map_or(audio.as_str(), |(stem, _)| stem);
        let (artist, title) = name.split_once(" - ").unwrap_or(("Unknown", name));
        let mut out = format!(
            "#VERSION:1.0.0\n#TITLE:{title}\n#ARTIST:{artist}\n#MP3:{audio}\n#BPM:{BEATS_PER_MINUTE}\n#GAP:0\n"
        );
        for (index, line) in self.lines.iter().enumerate() {
            if let Some(before) = index.checked_sub(1) {
                out += &format!("- {}\n", hundredths(self.lines[before].end));
            }
            for (position, (word, shown)) in line.shown_words().into_iter().enumerate() {
                let (edges, shown) =
                    ([syllable_starts(word), vec![word.end]].concat(), escaped(&shown, |_| None));
                let mut space = if position > 0 { " " } else { "" };
                for (&[start, end], text) in
                    edges.array_windows().zip(syllable_texts(&shown, edges.len() - 1))
                {
                    let (kind, key) = pitch(start..end)
                        .map_or(('F', 0), |midi| (':', (midi.round() as i32).saturating_sub(MIDDLE_C)));
                    let (start, length) =
                        (hundredths(start), hundredths(end).saturating_sub(hundredths(start)));
                    out += &format!("{kind} {start} {length} {key} {}{text}\n", std::mem::take(&mut space));
                }
            }
        }
        out + "E\n"
    }
}
