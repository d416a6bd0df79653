//! The numbering of tokens.

use foldhash::HashMap;

/// The tokens that a model knows, numbered from 0.
///
/// ```
/// let model = cantus_lm::ModelParams::new(1).fit("row your boat")?;
/// let vocabulary = model.vocabulary();
/// assert_eq!(vocabulary.word(vocabulary.id("boat")), "boat");
/// assert_eq!(vocabulary.word(vocabulary.id("canoe")), "<unk>");
/// # Ok::<(), cantus_lm::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Vocabulary {
    words: Vec<Box<str>>,
    /// Words of up to seven bytes, which most are, are packed into their key and so are found without a second read of memory.
    short: HashMap<u64, u32>,
    long: HashMap<Box<str>, u32>,
}

/// A number that no other word of one to seven bytes has: its bytes, under its length. Reads of a fixed size are faster
/// than a copy of the word's own length.
fn packed(word: &str) -> Option<u64> {
    let bytes = word.as_bytes();
    let length = bytes.len();
    if !(1..8).contains(&length) {
        return None;
    }
    let letters = if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        // The first four bytes and the last four overlap.
        let head = u64::from(u32::from_le_bytes(head));
        let tail = u64::from(u32::from_le_bytes(tail));
        head | tail << (8 * (length - 4))
    } else {
        // Of up to three bytes, each is the first, the middle or the last.
        u64::from(u32::from_le_bytes([bytes[0], bytes[length / 2], bytes[length - 1], 0]))
    };
    Some(letters | (length as u64) << 56)
}

impl Vocabulary {
    /// `<unk>`, which stands for every other token.
    pub const UNKNOWN: u32 = 0;
    /// `<s>`, the start of a sentence.
    pub const START: u32 = 1;
    /// `</s>`, its end.
    pub const END: u32 = 2;
    /// Those three come before the words.
    pub(crate) const MARKS: usize = 3;

    pub(crate) fn new() -> Self {
        let mut vocabulary = Self { words: Vec::new(), short: HashMap::default(), long: HashMap::default() };
        for mark in ["<unk>", "<s>", "</s>"] {
            vocabulary.add(mark);
        }
        // Some toolkits spell it in capitals.
        vocabulary.short.extend(packed("<UNK>").map(|key| (key, Self::UNKNOWN)));
        vocabulary
    }

    /// A token's number, which is a new one unless it is known.
    pub(crate) fn add(&mut self, word: &str) -> u32 {
        if let Some(id) = self.find(word) {
            return id;
        }
        let id = self.words.len() as u32;
        match packed(word) {
            Some(key) => self.short.insert(key, id),
            None => self.long.insert(word.into(), id),
        };
        self.words.push(word.into());
        id
    }

    pub(crate) fn find(&self, word: &str) -> Option<u32> {
        match packed(word) {
            Some(key) => self.short.get(&key).copied(),
            None => self.long.get(word).copied(),
        }
    }

    /// The vocabulary of the marks and the kept words, and the new number of each old word.
    pub(crate) fn restricted(&self, keep: impl Fn(usize, &str) -> bool) -> (Self, Vec<u32>) {
        let mut kept = Self::new();
        let mut new_ids = Vec::with_capacity(self.words.len());
        for (id, word) in self.words().enumerate() {
            new_ids.push(if id < Self::MARKS || keep(id, word) { kept.add(word) } else { Self::UNKNOWN });
        }
        (kept, new_ids)
    }

    /// A token's number, or [`Self::UNKNOWN`].
    pub fn id(&self, word: &str) -> u32 {
        self.find(word).unwrap_or(Self::UNKNOWN)
    }

    /// The token with this number, or `<unk>`.
    pub fn word(&self, id: u32) -> &str {
        self.words.get(id as usize).unwrap_or(&self.words[Self::UNKNOWN as usize])
    }

    /// All tokens in the order of their numbers, the three marks first.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.words.iter().map(|word| &**word)
    }
}
