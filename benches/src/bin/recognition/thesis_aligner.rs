//! The line error of the thesis's aligner.

use anyhow::Result;
use cantus::{Aligner, Audio, Heard, Lyrics};
use cantus_benches::{Song, Span, line_error, mean, row};
use rayon::prelude::*;

use crate::sets::Sets;

/// The thesis aligns verses and choruses that were cut out beforehand, of about this many seconds.
const SECTION: f64 = 25.0;
const MARGIN: f64 = 1.0;

fn section_errors(aligner: &Aligner, song: &Song, audio: &Audio) -> Result<Vec<f64>> {
    let (mut sections, mut rest) = (Vec::<(Vec<_>, Vec<Span>)>::new(), &song.words[..]);
    for line in song.lyrics.lines() {
        let words;
        (words, rest) = rest.split_at(line.words.len());
        if sections.last().is_none_or(|(_, spans)| words[words.len() - 1].end - spans[0].start > SECTION) {
            sections.push(Default::default());
        }
        if let Some((lines, spans)) = sections.last_mut() {
            lines.push(line.clone());
            spans.extend(words);
        }
    }
    let sample =
        |seconds: f64| ((seconds * f64::from(audio.rate())) as usize).min(audio.frames()) * audio.channels();
    let error = |(lines, spans): (Vec<_>, Vec<Span>)| {
        let (start, end) = ((spans[0].start - MARGIN).max(0.0), spans[spans.len() - 1].end + MARGIN);
        let cut =
            Audio::new(audio.samples()[sample(start)..sample(end)].to_vec(), audio.channels(), audio.rate())?;
        let spans: Vec<Span> =
            spans.iter().map(|span| Span { start: span.start - start, end: span.end - start }).collect();
        line_error(&spans, &aligner.align(&cut, &Lyrics::try_from(lines)?)?)
    };
    sections.into_iter().map(error).collect()
}

/// The mean error of line starts and ends, in sections and in whole songs. `heard` is each song's.
pub fn print_row(name: &str, aligner: &Aligner, sets: &Sets, heard: &[Heard]) -> Result<()> {
    let sections = sets
        .timed
        .par_iter()
        .zip(&sets.songs.audio)
        .map(|(song, audio)| section_errors(aligner, song, audio));
    let whole = |(song, heard): (&Song, _)| {
        line_error(&song.words, &aligner.place(heard, &song.lyrics, Default::default())?)
    };
    let errors = [
        sections.collect::<Result<Vec<_>>>()?.concat(),
        sets.timed.par_iter().zip(heard).map(whole).collect::<Result<_>>()?,
    ];
    row(name, errors.map(|errors| format!("{:.2}", mean(errors))));
    Ok(())
}
