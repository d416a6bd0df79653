use serde::{Deserialize, Serialize};

use crate::{Error, decode_text, parse};

/// The most words in one text: more than three hours of fast rap.
pub const MAX_WORDS: usize = 60_000;
/// The most characters in a word.
pub const MAX_WORD_LENGTH: usize = 200;

/// A space-separated token with a letter or a digit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word {
    /// As typed.
    pub text: String,
    /// What is sung for it: the text, and an `&` that follows it.
    pub sung: String,
    /// Whether it stands in brackets, as backing vocals do.
    pub backing: bool,
}

/// A line that is sung.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// As typed, without time stamps, tags and repeat marks, and with single spaces.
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

/// The lines of a song in the order they are sung, with every repeat written out.
///
/// ```
/// let lyrics = cantus_lyrics::Lyrics::parse("[Chorus]\nRow your boat (x2)\n\n[Verse]\nMerrily\n\n[Chorus]")?;
/// assert_eq!(lyrics.lines().len(), 5);
/// assert_eq!(lyrics.lines()[4].text, "Row your boat");
/// # Ok::<(), cantus_lyrics::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Line>", into = "Vec<Line>")]
pub struct Lyrics {
    lines: Vec<Line>,
}

impl TryFrom<Vec<Line>> for Lyrics {
    type Error = Error;

    fn try_from(lines: Vec<Line>) -> Result<Self, Error> {
        let lyrics = Self { lines };
        if lyrics.lines.is_empty() || lyrics.lines.iter().any(|line| line.words.is_empty()) {
            Err(Error::NoWords)
        } else if lyrics.words().count() > MAX_WORDS {
            Err(Error::TooLong { limit: MAX_WORDS, what: "words" })
        } else if lyrics.words().any(|word| word.text.chars().count() > MAX_WORD_LENGTH) {
            Err(Error::TooLong { limit: MAX_WORD_LENGTH, what: "characters in one word" })
        } else {
            Ok(lyrics)
        }
    }
}

impl From<Lyrics> for Vec<Line> {
    fn from(lyrics: Lyrics) -> Self {
        lyrics.lines
    }
}

impl Lyrics {
    /// Reads lyrics as people paste them: with section tags, repeat marks, a title, or the stamps of an LRC file.
    pub fn parse(text: &str) -> Result<Self, Error> {
        parse::sung_lines(text)?.try_into()
    }

    /// Reads the bytes of a file in UTF-8, or in UTF-16 with its byte-order mark.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::parse(&decode_text(bytes, crate::MAX_TEXT_BYTES)?)
    }

    /// The lines.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The [plain](Word::plain) words, a line to a line.
    pub fn to_plain(&self) -> String {
        self.lines
            .iter()
            .map(|line| line.words.iter().map(Word::plain).collect::<Vec<_>>().join(" ") + "\n")
            .collect()
    }

    /// The words of all lines.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.lines.iter().flat_map(|line| &line.words)
    }
}

impl Word {
    /// Its [`plain_word`].
    pub fn plain(&self) -> String {
        plain_word(&self.text)
    }
}

/// A word in lower case and without the punctuation around it, as language models and searches know it.
pub fn plain_word(word: &str) -> String {
    crate::sound::fold(word).trim_matches(|letter: char| !letter.is_alphanumeric()).into()
}

pub(crate) fn is_word(token: &str) -> bool {
    token.contains(char::is_alphanumeric)
}

impl Line {
    /// Splits a line into words; `None` if it has none.
    pub fn new(text: &str) -> Option<Self> {
        let tokens: Vec<&str> = text
            .split(|letter: char| letter.is_whitespace() || letter.is_control())
            .filter(|token| !token.is_empty())
            .collect();
        let count = |part: &str, brackets: [char; 2]| part.matches(brackets).count() as isize;
        let opened = |part: &str| count(part, ['(', '[']) - count(part, [')', ']']);
        let (mut words, mut depth) = (Vec::<Word>::new(), 0);
        for &token in &tokens {
            if let Some(first_letter) = token.find(char::is_alphanumeric) {
                words.push(Word {
                    text: token.into(),
                    sung: token.into(),
                    backing: depth + opened(&token[..first_letter]) > 0,
                });
            } else if let Some(before) =
                words.last_mut().filter(|before| token == "&" && !before.sung.ends_with('&'))
            {
                before.sung.push('&');
            }
            depth = (depth + opened(token)).max(0);
        }
        (!words.is_empty()).then(|| Self {
            text: tokens.join(" "),
            words,
            stanza: 0,
            unsung_prior: 0.0,
            voice: None,
            stamp: None,
        })
    }
}
