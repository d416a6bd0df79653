//! The line error of the thesis's aligner.

use anyhow::Result;
use cantus::lyrics::Line;
use cantus::{Aligner, Audio, Input, Lyrics};
use cantus_benches::{Song, Span, line_error, mean, row};
use rayon::prelude::*;

use crate::sets::Scored;

/// The thesis aligns verses and choruses that were cut out beforehand, of about this many seconds.
const SECTION_SECONDS: f64 = 25.0;
const MARGIN_SECONDS: f64 = 1.0;

/// Consecutive lines, and the reference times of their words.
struct Section {
    lines: Vec<Line>,
    words: Vec<Span>,
}

fn sections(song: &Song) -> Vec<Section> {
    let mut sections = Vec::<Section>::new();
    let mut spans = song.words.iter().copied();
    for line in song.lyrics.lines() {
        let words: Vec<Span> = spans.by_ref().take(line.words.len()).collect();
        match sections.last_mut() {
            Some(section) if words[words.len() - 1].end - section.words[0].start <= SECTION_SECONDS => {
                section.lines.push(line.clone());
                section.words.extend(words);
            }
            _ => sections.push(Section { lines: vec![line.clone()], words }),
        }
    }
    sections
}

fn section_error(aligner: &Aligner, audio: &Audio, section: Section) -> Result<f64> {
    let Section { lines, mut words } = section;
    let start = (words[0].start - MARGIN_SECONDS).max(0.0);
    let end = words[words.len() - 1].end + MARGIN_SECONDS;
    for word in &mut words {
        word.start -= start;
        word.end -= start;
    }
    let sample =
        |seconds: f64| ((seconds * f64::from(audio.rate())) as usize).min(audio.frames()) * audio.channels();
    let cut = Input::from_f32(&audio.samples()[sample(start)..sample(end)], audio.channels(), audio.rate());
    line_error(&words, &aligner.align(cut, &Lyrics::try_from(lines)?)?)
}

/// The mean error of line starts and ends, in sections and in whole songs.
pub fn print_row(name: &str, aligner: &Aligner, songs: &[Song], scored: &[Scored]) -> Result<()> {
    let mut in_sections = Vec::new();
    let mut in_songs = Vec::new();
    for (song, Scored { clip, heard }) in songs.iter().zip(scored) {
        let errors =
            sections(song).into_par_iter().map(|section| section_error(aligner, &clip.audio, section));
        in_sections.extend(errors.collect::<Result<Vec<_>>>()?);
        in_songs.push(line_error(&song.words, &aligner.place(heard, &song.lyrics, Default::default())?)?);
    }
    row(name, [in_sections, in_songs].map(|errors| format!("{:.2}", mean(errors))));
    Ok(())
}
