//! What the steps of the parser hand to each other.

/// A line of the text, from which each step takes its own kind of markup.
#[derive(Debug, Clone, Default)]
pub struct Row {
    pub text: String,
    pub stamp: Option<f64>,
    pub voice: Option<String>,
    /// The probability that it is unsung, by what the steps so far have seen.
    pub doubt: f32,
}

impl Row {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// A kind of section.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Verse,
    Chorus,
    PreChorus,
    PostChorus,
    Hook,
    Bridge,
    Intro,
    Outro,
    Instrumental,
    /// Text in square brackets that names no section.
    Note,
}

impl Kind {
    /// Whether a repeat mark on the tag is about bars of music, and not about the lines that follow.
    pub fn is_played(self) -> bool {
        matches!(self, Self::Intro | Self::Instrumental)
    }

    /// Whether a later tag without lines stands for this one's.
    pub fn comes_back(self) -> bool {
        !self.is_played() && !matches!(self, Self::Outro | Self::Note)
    }
}

/// The name of a section.
#[derive(Debug, Clone)]
pub struct Tag {
    pub kind: Kind,
    pub number: Option<u32>,
    pub times: usize,
    /// Who sings the section. For a note, its text if that could be a name.
    pub voice: Option<String>,
    /// Whether it orders a repeat, as `Repeat chorus` does, and so is not the heading of what follows.
    pub is_order: bool,
    /// Whether it stands at the end of a sung line.
    pub is_trailing: bool,
    /// Its own text, if that could also be sung.
    pub text: Option<String>,
}

impl Tag {
    pub fn new(kind: Kind) -> Self {
        Self { kind, number: None, times: 1, voice: None, is_order: false, is_trailing: false, text: None }
    }
}

#[derive(Debug, Clone)]
pub enum Item {
    Blank,
    Tag(Tag),
    /// A repeat mark on a line of its own.
    Repeat(usize),
    /// A row with words, and how often it is sung.
    Text(Row, usize),
}
