//! Reads CMU Sphinx's binary trigram model. Sphinx's own converter stops on the one that it ships, whose header
//! counts six bigrams too many.
//!
//! After the header come three tables of 65536 weights, then a trie from each word to those before it: unigrams of
//! 12 bytes, and bit-packed bigrams and trigrams, each with an index into a table. The words come last.

use std::collections::HashSet;
use std::fmt::Write;

const MAGIC: &[u8] = b"Trie Language Model\x03";
const TABLE: usize = 4 << 16;
/// Its logarithms have the base 1.0001.
const TO_LOG10: f32 = 4.342_728e-5;

/// The model as ARPA text.
pub fn to_arpa(file: &[u8]) -> Option<String> {
    let bytes = file.strip_prefix(MAGIC)?;
    let bits = |start: usize, bit: usize, count: usize| {
        let word = u64::from_le_bytes(*bytes.get(start + bit / 8..)?.first_chunk()?);
        Some((word >> (bit % 8) & ((1 << count) - 1)) as usize)
    };
    let number = |at: usize| bits(at, 0, 32);
    let weight = |at: usize| Some(f32::from_bits(number(at)? as u32) * TO_LOG10);
    let table = |table: usize, index: usize| weight(16 + table * TABLE + 4 * index);
    let counts = [number(0)?, number(4)?, number(8)?];
    let [word_bits, _, link_bits] = counts.map(|count| count.max(1).ilog2() as usize + 1);
    let (pair_bits, triple_bits) = (word_bits + 32 + link_bits, word_bits + 16);
    let unigrams = 16 + 3 * TABLE;
    let bigrams = unigrams + 12 * (counts[0] + 1);
    let trigrams = bigrams + ((counts[1] + 1) * pair_bits).div_ceil(8) + 8;
    let names = bytes.get(trigrams + ((counts[2] + 1) * triple_bits).div_ceil(8) + 12..)?;
    let words: Vec<&str> = std::str::from_utf8(names).ok()?.split('\0').collect();

    let (mut sections, mut pairs, mut triples) =
        ([(); 3].map(|()| String::new()), HashSet::new(), Vec::new());
    for (last, word) in words.get(..counts[0])?.iter().enumerate() {
        let at = unigrams + 12 * last;
        writeln!(sections[0], "{} {word} {}", weight(at)?, weight(at + 4)?).ok()?;
        for pair in number(at + 8)?..number(at + 20)? {
            let field = |offset: usize, count| bits(bigrams, pair * pair_bits + offset, count);
            let middle = field(0, word_bits)?;
            let (log10, backoff) = (table(0, field(word_bits + 16, 16)?)?, table(1, field(word_bits, 16)?)?);
            writeln!(sections[1], "{log10} {} {word} {backoff}", words.get(middle)?).ok()?;
            pairs.insert((middle, last));
            for triple in field(word_bits + 32, link_bits)?..field(pair_bits + word_bits + 32, link_bits)? {
                let field = |offset: usize, count| bits(trigrams, triple * triple_bits + offset, count);
                triples.push((table(2, field(word_bits, 16)?)?, field(0, word_bits)?, middle, last));
            }
        }
    }
    triples.retain(|&(_, first, middle, _)| pairs.contains(&(first, middle)));
    for (log10, first, middle, last) in triples {
        writeln!(sections[2], "{log10} {} {} {}", words[first], words[middle], words[last]).ok()?;
    }
    let [a, b, c] = sections.each_ref().map(|section| section.lines().count());
    let [one, two, three] = sections;
    Some(format!(
        "\\data\\\nngram 1={a}\nngram 2={b}\nngram 3={c}\n\\1-grams:\n{one}\\2-grams:\n{two}\\3-grams:\n{three}\\end\\\n"
    ))
}
