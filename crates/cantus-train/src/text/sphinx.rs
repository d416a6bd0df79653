//! Reads CMU Sphinx's binary trigram model. Sphinx's own converter stops on the one that it ships, whose header
//! counts six bigrams too many.
//!
//! After the header come three tables of 65536 weights, then a trie from each word to those before it: unigrams of
//! 12 bytes, and bit-packed bigrams and trigrams, each with an index into a table. The words come last. A node's
//! children run from its own link to the next node's.

use std::collections::HashSet;
use std::ops::Range;

const MAGIC: &[u8] = b"Trie Language Model\x03";
/// The bytes of the three counts and the kind of quantisation.
const HEADER: usize = 16;
/// The bits of an index into a table of weights, and the bytes of a table.
const INDEX_BITS: usize = 16;
const TABLE: usize = 4 << INDEX_BITS;
/// The bytes of a unigram: its probability, back-off weight and link.
const UNIGRAM: usize = 12;
/// The bytes after each bit-packed array.
const PADDING: usize = 8;
/// Its logarithms have the base 1.0001.
const TO_LOG10: f32 = 4.342_728e-5;

#[derive(Clone, Copy)]
enum Table {
    BigramProbabilities,
    BigramBackoffs,
    TrigramProbabilities,
}

/// An n-gram in the trie, whose parent holds its later words.
struct Node {
    word: usize,
    log10: f32,
    backoff: f32,
    children: Range<usize>,
}

/// Reads `count` bits from bit `offset` after the byte `start`.
fn bits(bytes: &[u8], start: usize, offset: usize, count: usize) -> Option<usize> {
    let word = u64::from_le_bytes(*bytes.get(start + offset / 8..)?.first_chunk()?);
    Some((word >> (offset % 8) & ((1 << count) - 1)) as usize)
}

fn number(bytes: &[u8], start: usize) -> Option<usize> {
    bits(bytes, start, 0, 32)
}

fn bits_for(count: usize) -> usize {
    count.max(1).ilog2() as usize + 1
}

struct Trie<'a> {
    bytes: &'a [u8],
    words: Vec<&'a str>,
    word_bits: usize,
    link_bits: usize,
    /// The bytes at which the arrays start.
    bigrams: usize,
    trigrams: usize,
}

impl<'a> Trie<'a> {
    const UNIGRAMS: usize = HEADER + 3 * TABLE;

    fn new(file: &'a [u8]) -> Option<Self> {
        let bytes = file.strip_prefix(MAGIC)?;
        let unigram_count = number(bytes, 0)?;
        let bigram_count = number(bytes, 4)?;
        let trigram_count = number(bytes, 8)?;
        let word_bits = bits_for(unigram_count);
        let link_bits = bits_for(trigram_count);

        // Each array has one more node, whose link ends the children of the last.
        let packed = |count: usize, node_bits: usize| ((count + 1) * node_bits).div_ceil(8) + PADDING;
        let bigrams = Self::UNIGRAMS + UNIGRAM * (unigram_count + 1);
        let trigrams = bigrams + packed(bigram_count, word_bits + 2 * INDEX_BITS + link_bits);
        let length_of_names = trigrams + packed(trigram_count, word_bits + INDEX_BITS);
        let names = std::str::from_utf8(bytes.get(length_of_names + 4..)?).ok()?;
        let words: Vec<&str> = names.split('\0').take(unigram_count).collect();
        (words.len() == unigram_count).then_some(Self {
            bytes,
            words,
            word_bits,
            link_bits,
            bigrams,
            trigrams,
        })
    }

    fn weight(&self, start: usize) -> Option<f32> {
        Some(f32::from_bits(number(self.bytes, start)? as u32) * TO_LOG10)
    }

    /// The weight whose index is at bit `offset` of the array at `start`.
    fn quantised(&self, table: Table, start: usize, offset: usize) -> Option<f32> {
        let index = bits(self.bytes, start, offset, INDEX_BITS)?;
        self.weight(HEADER + table as usize * TABLE + 4 * index)
    }

    fn unigram(&self, word: usize) -> Option<Node> {
        let start = Self::UNIGRAMS + UNIGRAM * word;
        let children = number(self.bytes, start + 8)?..number(self.bytes, start + UNIGRAM + 8)?;
        Some(Node { word, log10: self.weight(start)?, backoff: self.weight(start + 4)?, children })
    }

    fn bigram(&self, index: usize) -> Option<Node> {
        let node_bits = self.word_bits + 2 * INDEX_BITS + self.link_bits;
        let word = index * node_bits;
        let backoff = word + self.word_bits;
        let probability = backoff + INDEX_BITS;
        let link = probability + INDEX_BITS;
        let read_link = |offset| bits(self.bytes, self.bigrams, offset, self.link_bits);
        Some(Node {
            word: bits(self.bytes, self.bigrams, word, self.word_bits)?,
            log10: self.quantised(Table::BigramProbabilities, self.bigrams, probability)?,
            backoff: self.quantised(Table::BigramBackoffs, self.bigrams, backoff)?,
            children: read_link(link)?..read_link(link + node_bits)?,
        })
    }

    fn trigram(&self, index: usize) -> Option<Node> {
        let word = index * (self.word_bits + INDEX_BITS);
        Some(Node {
            word: bits(self.bytes, self.trigrams, word, self.word_bits)?,
            log10: self.quantised(Table::TrigramProbabilities, self.trigrams, word + self.word_bits)?,
            backoff: 0.0,
            children: 0..0,
        })
    }
}

fn arpa_text(orders: [Vec<String>; 3]) -> String {
    let mut text = String::from("\\data\\\n");
    for (order, lines) in (1..).zip(&orders) {
        text += &format!("ngram {order}={}\n", lines.len());
    }
    for (order, lines) in (1..).zip(&orders) {
        text += &format!("\\{order}-grams:\n{}\n", lines.join("\n"));
    }
    text + "\\end\\\n"
}

/// The model as ARPA text, or `None` if the file is none of this kind.
pub fn to_arpa(file: &[u8]) -> Option<String> {
    let trie = Trie::new(file)?;
    let mut unigrams = Vec::new();
    let mut bigrams = Vec::new();
    let mut contexts = HashSet::new();
    let mut trigrams = Vec::new();
    for (word, last) in trie.words.iter().enumerate() {
        let unigram = trie.unigram(word)?;
        unigrams.push(format!("{} {last} {}", unigram.log10, unigram.backoff));
        for index in unigram.children {
            let bigram = trie.bigram(index)?;
            let middle = trie.words.get(bigram.word)?;
            bigrams.push(format!("{} {middle} {last} {}", bigram.log10, bigram.backoff));
            contexts.insert([bigram.word, word]);
            for index in bigram.children {
                let trigram = trie.trigram(index)?;
                let first = trie.words.get(trigram.word)?;
                trigrams.push((
                    [trigram.word, bigram.word],
                    format!("{} {first} {middle} {last}", trigram.log10),
                ));
            }
        }
    }
    // ARPA needs a trigram's first two words to be a bigram.
    trigrams.retain(|(context, _)| contexts.contains(context));
    Some(arpa_text([unigrams, bigrams, trigrams.into_iter().map(|(_, line)| line).collect()]))
}
