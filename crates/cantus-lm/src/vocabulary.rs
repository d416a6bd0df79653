use foldhash::HashMap;

/// The tokens that a model knows, numbered from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Vocabulary {
    words: Vec<Box<str>>,
    /// Words that fit into a number, which most do, are found without a second read of memory.
    short: HashMap<u64, u32>,
    long: HashMap<Box<str>, u32>,
}

fn packed(word: &str) -> Option<u64> {
    let (bytes, length) = (word.as_bytes(), word.len());
    let letters = match (bytes.first_chunk(), bytes.last_chunk()) {
        _ if length >= 8 || length == 0 => return None,
        (Some(&head), Some(&tail)) => {
            u64::from(u32::from_le_bytes(head)) | u64::from(u32::from_le_bytes(tail)) << (8 * (length - 4))
        }
        _ => u64::from(u32::from_le_bytes([bytes[0], bytes[length / 2], bytes[length - 1], 0])),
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

    pub(crate) fn new() -> Self {
        let mut vocabulary = Self { words: Vec::new(), short: HashMap::default(), long: HashMap::default() };
        for mark in ["<unk>", "<s>", "</s>"] {
            vocabulary.add(mark);
        }
        vocabulary.short.extend(packed("<UNK>").map(|key| (key, Self::UNKNOWN)));
        vocabulary
    }

    pub(crate) fn add(&mut self, word: &str) -> u32 {
        self.find(word).unwrap_or_else(|| {
            match packed(word) {
                Some(key) => self.short.insert(key, self.words.len() as u32),
                None => self.long.insert(word.into(), self.words.len() as u32),
            };
            self.words.push(word.into());
            self.words.len() as u32 - 1
        })
    }

    pub(crate) fn find(&self, word: &str) -> Option<u32> {
        packed(word).map_or_else(|| self.long.get(word), |key| self.short.get(&key)).copied()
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
