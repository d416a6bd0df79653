use super::{WORD_JOINER, clock, escaped, hundredths};
use crate::TimedLyrics;

/// A line stays up through a shorter pause than this, in seconds.
const LONGEST_HELD_PAUSE: f64 = 1.0;

fn stamp(seconds: f64) -> String {
    let [hours, minutes, seconds, hundredths] = clock(seconds);
    format!("{:02}:{seconds:02}.{hundredths:02}", hours * 60 + minutes)
}

/// Keeps `[1:23]` or `<1:23>` in the lyrics from being read as a stamp.
fn text(text: &str) -> String {
    let mut safe = String::new();
    for letter in escaped(text, |_| None).chars() {
        if safe.ends_with(['[', '<']) && (letter.is_ascii_digit() || letter == '-') {
            safe.push(WORD_JOINER);
        }
        safe.push(letter);
    }
    safe
}

pub fn write(lyrics: &TimedLyrics, with_words: bool) -> String {
    let mut out = String::new();
    for (index, line) in lyrics.lines.iter().enumerate() {
        out += &format!("[{}]", stamp(line.start));
        if with_words {
            let words = line.shown_words();
            for (index, (word, shown)) in words.iter().enumerate() {
                let next = words.get(index + 1).map(|(next, _)| next.start);
                out += &format!("<{}>{}", stamp(word.start), text(shown));
                if next.is_none_or(|next| hundredths(next) > hundredths(word.end)) {
                    out += &format!("<{}>", stamp(word.end));
                }
                out += if next.is_some() { " " } else { "" };
            }
        } else {
            out += &text(&line.text);
        }
        out.push('\n');
        if lyrics.lines.get(index + 1).is_none_or(|next| next.start - line.end > LONGEST_HELD_PAUSE) {
            out += &format!("[{}]\n", stamp(line.end));
        }
    }
    out
}
