use std::ops::Range;

use super::notes::{MIDDLE_C, NoteRow};
use crate::format::builder::is_other_header;
use crate::format::clock::hundredths;
use crate::format::escape::{WORD_JOINER, one_line};
use crate::format::pieces::{notes, shown_lines};
use crate::{Language, Note, NoteKind, TimedLine, TimedLyrics};

/// The format counts quarters of a beat, so this makes each a hundredth of a second.
const BEATS_PER_MINUTE: u32 = 1500;

const FREESTYLE: Note = Note { pitch: MIDDLE_C, kind: NoteKind::Freestyle };

impl TimedLyrics {
    /// An UltraStar song file for the audio file named `audio`.
    ///
    /// Where the metadata has no title or artist, they come from a name of the form `Artist - Title`. For a syllable
    /// without a note, `pitch` gives the MIDI pitch between two times; without one the syllable is freestyle. A song
    /// whose lines are shared between two voices is a duet.
    pub fn to_ultrastar(&self, audio: &str, pitch: impl Fn(Range<f64>) -> Option<f32>) -> String {
        let lines = shown_lines(self);
        let voices = self.voices();
        let mut out = self.ultrastar_headers(audio);
        if voices.len() == 2 && lines.iter().all(|line| line.voice.is_some()) {
            out += &format!("#P1:{}\n#P2:{}\n", one_line(voices[0]), one_line(voices[1]));
            for (player, voice) in (1..).zip(voices) {
                let own: Vec<&TimedLine> =
                    lines.iter().copied().filter(|line| line.voice.as_deref() == Some(voice)).collect();
                out += &format!("P{player}\n{}", part(&own, &pitch));
            }
        } else {
            out += &part(&lines, &pitch);
        }
        out + "E\n"
    }

    fn ultrastar_headers(&self, audio: &str) -> String {
        let stem = audio.rsplit_once('.').map_or(audio, |(stem, _)| stem);
        let (named_artist, named_title) = stem.split_once(" - ").unwrap_or(("Unknown", stem));
        let mut headers = vec![
            ("version", "1.0.0"),
            ("title", self.metadata.title.as_deref().unwrap_or(named_title)),
            ("artist", self.metadata.artist.as_deref().unwrap_or(named_artist)),
            ("mp3", audio),
        ];
        if let Some(album) = &self.metadata.album {
            headers.push(("album", album));
        }
        if let Some(Ok(language)) = self.language.as_deref().map(str::parse::<Language>) {
            headers.push(("language", language.name()));
        }
        let other = self.metadata.other.iter().filter(|(name, _)| is_other_header(name));
        headers.extend(other.map(|(name, value)| (name.as_str(), value.as_str())));

        let header = |(name, value): (&str, &str)| format!("#{}:{}\n", name.to_uppercase(), one_line(value));
        let named: String = headers.into_iter().map(header).collect();
        format!("{named}#BPM:{BEATS_PER_MINUTE}\n#GAP:0\n")
    }
}

/// The notes of one player. A line whose words have no times is one note.
fn part(lines: &[&TimedLine], pitch: &impl Fn(Range<f64>) -> Option<f32>) -> String {
    let measured =
        |seconds| pitch(seconds).map(|midi| Note { pitch: midi.round() as i32, kind: NoteKind::Normal });
    let mut out = String::new();
    for (index, line) in lines.iter().enumerate() {
        if index > 0 {
            out += &format!("- {}\n", hundredths(lines[index - 1].end.min(line.start)));
        }
        let pieces = notes(line);
        if pieces.is_empty() {
            out += &note_row(line.start..line.end, FREESTYLE, "", &one_line(&line.text()));
        }
        let mut space = "";
        for piece in pieces {
            let seconds = piece.start..piece.end;
            let note = piece.note.or_else(|| measured(seconds.clone())).unwrap_or(FREESTYLE);
            out += &note_row(seconds, note, space, &piece.text);
            space = piece.space();
        }
    }
    out
}

fn note_row(seconds: Range<f64>, note: Note, space: &str, text: &str) -> String {
    let start = hundredths(seconds.start);
    // Games ignore a note without any length.
    let length = hundredths(seconds.end).saturating_sub(start).max(1);
    let text = if text.is_empty() { "~".into() } else { text.replace('~', &format!("{WORD_JOINER}~")) };
    NoteRow { start: start as f64, length: length as f64, note, text: &format!("{space}{text}") }.to_string()
}
