//! Lyrics without times: lines of words.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::text::plain_word;

/// The most words in one text: more than three hours of fast rap.
pub const MAX_WORDS: usize = 60_000;
/// The most characters in a word.
pub const MAX_WORD_LENGTH: usize = 200;

pub(crate) const TOO_MANY_WORDS: Error = Error::TooLong { limit: MAX_WORDS, what: "words" };

/// The unsung prior of a line that nothing speaks against. Set by judgement.
const ORDINARY_PRIOR: f32 = 0.01;
/// The unsung prior from which a line is left out where there is no audio to ask. It is above a half because losing
/// a sung line is worse than keeping a stray one.
const LEFT_OUT_PRIOR: f32 = 0.75;

/// A space-separated token with a letter or a digit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Word {
    /// As typed.
    pub text: String,
    /// What is sung for it: the text, and an `&` that follows it.
    pub sung: String,
    /// Whether it stands in brackets, as backing vocals do.
    pub backing: bool,
}

impl Word {
    /// Its [`plain_word`].
    pub fn plain(&self) -> String {
        plain_word(&self.text)
    }
}

/// A line that could be sung.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// As typed, without markup and with single spaces.
    pub text: String,
    /// At least one.
    pub words: Vec<Word>,
    /// Lines between the same blank lines or tags have the same number.
    pub stanza: usize,
    /// The probability, judged by the text alone, that nobody sings it. The aligner settles it with the audio.
    pub unsung_prior: f32,
    /// The singer that the lyrics name for it.
    pub voice: Option<String>,
    /// When the lyrics file says that it begins, in seconds.
    pub stamp: Option<f64>,
}

impl Line {
    /// Splits a line into words, taking nothing in it for markup. `None` if it has no words.
    ///
    /// ```
    /// let line = cantus_lyrics::Line::new("Stay — (oh, stay)").unwrap();
    /// assert_eq!(line.words.len(), 3);
    /// assert!(line.words[2].backing);
    /// ```
    pub fn new(text: &str) -> Option<Self> {
        let tokens: Vec<&str> = text
            .split(|letter: char| letter.is_whitespace() || letter.is_control())
            .filter(|token| !token.is_empty())
            .collect();
        let mut words: Vec<Word> = Vec::new();
        let mut depth = 0;
        for &token in &tokens {
            if let Some(first_letter) = token.find(char::is_alphanumeric) {
                let backing = depth + opened_brackets(&token[..first_letter]) > 0;
                words.push(Word { text: token.into(), sung: token.into(), backing });
            } else if token == "&"
                && let Some(before) = words.last_mut()
                && !before.sung.ends_with('&')
            {
                before.sung.push('&');
            }
            depth = (depth + opened_brackets(token)).max(0);
        }
        if words.is_empty() {
            return None;
        }
        let text = tokens.join(" ");
        Some(Self { text, words, stanza: 0, unsung_prior: ORDINARY_PRIOR, voice: None, stamp: None })
    }

    /// Whether a program that has no audio to ask should take the line as sung: its unsung prior is under 0.75.
    pub fn is_probably_sung(&self) -> bool {
        self.unsung_prior < LEFT_OUT_PRIOR
    }

    /// Adds a reason to think the line unsung, which alone would make that `probability` likely (a noisy OR).
    pub(crate) fn doubt(&mut self, probability: f32) {
        /// The audio can always overrule the text.
        const HIGHEST_PRIOR: f32 = 0.99;
        let sung = (1.0 - self.unsung_prior) * (1.0 - probability);
        if probability > 0.0 {
            self.unsung_prior = (1.0 - sung).min(HIGHEST_PRIOR);
        }
    }
}

/// How many more brackets the text opens than it closes.
fn opened_brackets(text: &str) -> isize {
    let change = |byte: u8| match byte {
        b'(' | b'[' => 1,
        b')' | b']' => -1,
        _ => 0,
    };
    text.bytes().map(change).sum()
}

/// The lines of a song in the order they are sung, with every repeat written out.
///
/// Titles, credits and adverts are among the lines, with a high [`Line::unsung_prior`].
///
/// ```
/// use cantus_lyrics::Lyrics;
///
/// let lyrics = Lyrics::parse("Title: Row\n[Chorus]\nRow your boat (x2)\n\n[Verse]\nMerrily\n\n[Chorus]")?;
/// assert_eq!(lyrics.lines().len(), 6);
/// assert_eq!(lyrics.probably_sung().lines()[4].text, "Row your boat");
/// # Ok::<(), cantus_lyrics::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Line>", into = "Vec<Line>")]
pub struct Lyrics {
    lines: Vec<Line>,
}

/// Fails with [`Error::NoWords`] or [`Error::TooLong`].
impl TryFrom<Vec<Line>> for Lyrics {
    type Error = Error;

    fn try_from(lines: Vec<Line>) -> Result<Self, Error> {
        let lyrics = Self { lines };
        if lyrics.lines.is_empty() || lyrics.lines.iter().any(|line| line.words.is_empty()) {
            return Err(Error::NoWords);
        }
        if lyrics.words().count() > MAX_WORDS {
            return Err(TOO_MANY_WORDS);
        }
        if lyrics.words().any(is_too_long) {
            return Err(Error::TooLong { limit: MAX_WORD_LENGTH, what: "characters in one word" });
        }
        Ok(lyrics)
    }
}

pub(crate) fn is_too_long(word: &Word) -> bool {
    word.text.chars().count() > MAX_WORD_LENGTH
}

impl From<Lyrics> for Vec<Line> {
    fn from(lyrics: Lyrics) -> Self {
        lyrics.lines
    }
}

impl Lyrics {
    /// The lines, sung or not.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The words of all lines.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.lines.iter().flat_map(|line| &line.words)
    }

    /// The lines that are [probably sung](Line::is_probably_sung), or all of them if none is.
    pub fn probably_sung(&self) -> Self {
        Self { lines: self.probably_sung_lines().cloned().collect() }
    }

    pub(crate) fn probably_sung_lines(&self) -> impl Iterator<Item = &Line> {
        let keep_all = !self.lines.iter().any(Line::is_probably_sung);
        self.lines.iter().filter(move |line| keep_all || line.is_probably_sung())
    }

    /// The [plain](Word::plain) words that are probably sung, a line to a line.
    pub fn to_plain(&self) -> String {
        let mut text = String::new();
        for line in self.probably_sung_lines() {
            let words: Vec<String> = line.words.iter().map(Word::plain).collect();
            text += &words.join(" ");
            text.push('\n');
        }
        text
    }
}
