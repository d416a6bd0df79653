use super::{escaped, hundredths};
use crate::TimedLyrics;

/// An interval tier covers the whole recording, so pauses get empty intervals.
fn tier<'a>(
    number: usize,
    name: &str,
    spans: impl Iterator<Item = (f64, f64, &'a str)>,
    total: u64,
) -> String {
    let (mut intervals, mut reached) = (Vec::new(), 0);
    let spans = spans.map(|(start, end, text)| (hundredths(start), hundredths(end), text));
    for (start, end, text) in spans.chain([(total, total, "")]) {
        for (until, text) in [(start, ""), (end, text)] {
            if until > reached {
                intervals.push((std::mem::replace(&mut reached, until), until, text));
            }
        }
    }
    let mut out = format!(
        "    item [{number}]:\n        class = \"IntervalTier\"\n        name = \"{name}\"\n        xmin = 0\n        \
         xmax = {}\n        intervals: size = {}\n",
        seconds(total),
        intervals.len()
    );
    for (index, (start, end, text)) in (1..).zip(intervals) {
        let text = escaped(text, |letter| (letter == '"').then(|| "\"\"".into()));
        out += &format!(
            "        intervals [{index}]:\n            xmin = {}\n            xmax = {}\n            text = \"{text}\"\n",
            seconds(start),
            seconds(end)
        );
    }
    out
}

fn seconds(hundredths: u64) -> f64 {
    hundredths as f64 / 100.0
}

pub fn write(lyrics: &TimedLyrics) -> String {
    let total = hundredths(lyrics.lines.last().map_or(0.0, |line| line.end).max(lyrics.duration));
    let phones = lyrics.words().flat_map(|word| &word.phones);
    format!(
        "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\nxmin = 0\nxmax = {}\ntiers? <exists>\nsize = 3\n\
         item []:\n{}{}{}",
        seconds(total),
        tier(1, "lines", lyrics.lines.iter().map(|line| (line.start, line.end, line.text.as_str())), total),
        tier(2, "words", lyrics.words().map(|word| (word.start, word.end, word.text.as_str())), total),
        tier(3, "phones", phones.map(|phone| (phone.start, phone.end, phone.phone.name())), total),
    )
}
