//! The syntax of a TextGrid, in its long and its short form.
//!
//! Both forms hold the same numbers and quoted strings in the same order. The long one puts labels such as `xmin =`
//! between them, which Praat ignores, as this reader does.

use crate::Error;
use crate::format::clock::tidy;
use crate::format::escape::one_line;
use crate::text::split_while;

pub const SIGNATURE: &str = "File type = \"ooTextFile";

#[derive(Clone)]
pub struct Interval {
    pub start: f64,
    pub end: f64,
    pub text: String,
}

/// An interval tier without its blank intervals. The others are in order and do not overlap.
pub struct Tier {
    pub name: String,
    pub intervals: Vec<Interval>,
}

pub struct Grid {
    pub duration: f64,
    pub tiers: Vec<Tier>,
}

impl Grid {
    /// The long form.
    pub fn to_text(&self) -> String {
        let duration = self.duration;
        let mut out = format!("{SIGNATURE}\"\nObject class = \"TextGrid\"\n\nxmin = 0\nxmax = {duration}\n");
        out += &format!("tiers? <exists>\nsize = {}\nitem []:\n", self.tiers.len());
        for (number, tier) in (1..).zip(&self.tiers) {
            let intervals = with_pauses(&tier.intervals, duration);
            out += &format!("    item [{number}]:\n        class = \"IntervalTier\"\n");
            out += &format!(
                "        name = {}\n        xmin = 0\n        xmax = {duration}\n",
                quoted(&tier.name)
            );
            out += &format!("        intervals: size = {}\n", intervals.len());
            for (number, Interval { start, end, text }) in (1..).zip(&intervals) {
                out += &format!(
                    "        intervals [{number}]:\n            xmin = {start}\n            xmax = {end}\n"
                );
                out += &format!("            text = {}\n", quoted(text));
            }
        }
        out
    }

    /// Reads either form. Point tiers are left out.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut values = Values { text, rest: text };
        let _file_type = values.string()?;
        if values.string()? != "TextGrid" {
            return Err(values.error("the object class \"TextGrid\""));
        }
        let _start = values.number()?;
        let duration = tidy(values.number()?);
        let tier_count =
            if values.rest.trim_end().ends_with("<absent>") { 0 } else { values.number()? as usize };
        let mut tiers = Vec::new();
        for _ in 0..tier_count {
            tiers.extend(values.tier()?);
        }
        Ok(Self { duration, tiers })
    }
}

/// An interval tier covers the whole recording, so pauses get blank intervals.
fn with_pauses(intervals: &[Interval], duration: f64) -> Vec<Interval> {
    let pause = |start: f64, end: f64| (start < end).then(|| Interval { start, end, text: String::new() });
    let mut all = Vec::new();
    let mut reached = 0.0;
    for interval in intervals {
        all.extend(pause(reached, interval.start));
        all.push(interval.clone());
        reached = interval.end;
    }
    all.extend(pause(reached, duration));
    all
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(text).replace('"', "\"\""))
}

/// The numbers and strings of a file, in turn.
struct Values<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Values<'_> {
    fn error(&self, expected: &'static str) -> Error {
        let read = &self.text[..self.text.len() - self.rest.len()];
        Error::Syntax { line: crate::text::lines(read).count(), expected }
    }

    /// Moves past labels and comments, to the next value or the end.
    fn skip_labels(&mut self) {
        let is_separator = |letter: char| letter.is_whitespace() || letter == '=';
        loop {
            self.rest = self.rest.trim_start_matches(is_separator);
            self.rest = match self.rest.chars().next() {
                None | Some('"' | '-' | '.' | '0'..='9') => return,
                Some('!') => split_while(self.rest, |letter| !matches!(letter, '\n' | '\r')).1,
                Some(_) => split_while(self.rest, |letter| !is_separator(letter)).1,
            };
        }
    }

    fn number(&mut self) -> Result<f64, Error> {
        self.skip_labels();
        let (token, after) = split_while(self.rest, |letter| !letter.is_whitespace());
        let number = token.replace(',', ".").parse().map_err(|_| self.error("a number"))?;
        self.rest = after;
        Ok(number)
    }

    fn string(&mut self) -> Result<String, Error> {
        self.skip_labels();
        // A doubled quote ends one part and begins the next.
        let mut parts = Vec::new();
        while let Some((part, after)) = self.rest.strip_prefix('"').and_then(|inside| inside.split_once('"'))
        {
            parts.push(part);
            self.rest = after;
        }
        if parts.is_empty() { Err(self.error("a text in quotes")) } else { Ok(parts.join("\"")) }
    }

    fn tier(&mut self) -> Result<Option<Tier>, Error> {
        let has_intervals = self.string()? == "IntervalTier";
        let name = self.string()?;
        let _start = self.number()?;
        let _end = self.number()?;
        let mut intervals: Vec<Interval> = Vec::new();
        for _ in 0..self.number()? as usize {
            let reached = intervals.last().map_or(0.0, |before| before.end);
            let start = tidy(self.number()?).max(reached);
            let end = if has_intervals { tidy(self.number()?).max(start) } else { start };
            let text = self.string()?.trim().to_owned();
            if !text.is_empty() {
                intervals.push(Interval { start, end, text });
            }
        }
        Ok(has_intervals.then_some(Tier { name, intervals }))
    }
}
