use foldhash::HashMap;

/// The tokens that a model knows, numbered from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Vocabulary {
    words: Vec<Box<str>>,
    ids: HashMap<Box<str>, u32>,
}

impl Vocabulary {
    /// `<unk>`, which stands for every other token.
    pub const UNKNOWN: u32 = 0;
    /// `<s>`, the start of a sentence.
    pub const START: u32 = 1;
    /// `</s>`, its end.
    pub const END: u32 = 2;

    pub(crate) fn new() -> Self {
        let mut vocabulary = Self { words: Vec::new(), ids: HashMap::default() };
        for mark in ["<unk>", "<s>", "</s>"] {
            vocabulary.add(mark);
        }
        vocabulary.ids.insert("<UNK>".into(), Self::UNKNOWN);
        vocabulary
    }

    pub(crate) fn add(&mut self, word: &str) -> u32 {
        self.find(word).unwrap_or_else(|| {
            self.ids.insert(word.into(), self.words.len() as u32);
            self.words.push(word.into());
            self.words.len() as u32 - 1
        })
    }

    pub(crate) fn find(&self, word: &str) -> Option<u32> {
        self.ids.get(word).copied()
    }

    /// The vocabulary of the marks and the kept words, and the new number of each old word.
    pub(crate) fn restricted(&self, keep: impl Fn(usize, &str) -> bool) -> (Self, Vec<u32>) {
        let mut kept = Self::new();
        let renumber = |(id, word)| match id <= Self::END as usize || keep(id, word) {
            true => kept.add(word),
            false => Self::UNKNOWN,
        };
        let ids = self.words().enumerate().map(renumber).collect();
        (kept, ids)
    }

    /// A token's number, or [`Self::UNKNOWN`].
    pub fn id(&self, word: &str) -> u32 {
        self.find(word).unwrap_or(Self::UNKNOWN)
    }

    /// The token with this number, or `<unk>`.
    pub fn word(&self, id: u32) -> &str {
        self.words.get(id as usize).unwrap_or(&self.words[0])
    }

    /// All tokens in the order of their numbers, the three marks first.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.words.iter().map(|word| &**word)
    }
}
