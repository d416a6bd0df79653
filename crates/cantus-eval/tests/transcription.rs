//! Edits and words, against outside references and a naive search.

use cantus_eval::{Edits, lyrics_words};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Substitutions, deletions and insertions as jiwer counts them, with a letter for each word.
const JIWER: [(&str, &str, [usize; 3]); 8] = [
    ("cdaadbb", "aadbdabc", [0, 2, 3]),
    ("cabacadc", "ccddcbcdddb", [5, 0, 3]),
    ("daccbcddcdcda", "cddccaadb", [3, 5, 1]),
    ("ccaaaadcbbdbdc", "dadddcdccbadca", [8, 1, 1]),
    ("bdbacdbcdccaa", "ddbdcaaadaacb", [7, 1, 1]),
    ("daaacacccad", "bcacdcbcaaaaa", [5, 1, 3]),
    ("cbbadaddc", "dddcaaa", [4, 3, 1]),
    ("dddbcdbcaab", "cdbbddaca", [4, 2, 0]),
];

/// The language, a line, and the words that alt-eval finds in it.
const ALT_EVAL: [(&str, &str, &str); 7] = [
    (
        "en",
        "’Cause I'm lovin' you, ain’t I? Rock'n'roll in the 80's",
        "'cause i 'm lovin' you ain 't i rock 'n'roll in the 80 's",
    ),
    ("en", "Oh-oh—yeah... (U.S.A.) f**k 1,000 R&B, 24/7 ♪", "oh oh yeah usa fk 1000 r b 24 7"),
    ("en", "[Chorus] ''Hey'' wait--what 5'9 don´t", "chorus hey waitwhat 5 9 don t"),
    (
        "fr",
        "Qu'est-ce qu’il y a ? Aujourd'hui j'm'en vais, p'tit « e\u{301}te\u{301} »",
        "qu' est ce qu' il y a aujourd' hui j' m'en vais p' tit été",
    ),
    (
        "de",
        "Wie geht's, für'n Tag hab' ich so'n Glück GROẞ",
        "wie geht 's für 'n tag hab' ich so'n glück groß",
    ),
    ("es", "¿Pa' qué? ¡To'a la noche, na'más!", "pa' qué to'a la noche na'más"),
    ("ja", "君のloveは100年 Привет", "君 の love は 100 年 привет"),
];

fn counts(edits: Edits) -> [usize; 3] {
    [edits.substitutions, edits.deletions, edits.insertions]
}

#[test]
fn edits_are_split_as_jiwer_splits_them() {
    for (reference, estimate, expected) in JIWER {
        let edits = Edits::jiwer(reference.as_bytes(), estimate.as_bytes()).unwrap();
        assert_eq!(counts(edits), expected, "{reference}");
    }
}

#[test]
fn words_are_those_of_alt_eval() {
    for (language, line, expected) in ALT_EVAL {
        assert_eq!(lyrics_words(line, language).join(" "), expected);
    }
}

#[test]
fn htk_accepts_more_edits_when_they_cost_less() {
    // Four gaps cost 28, and three substitutions 30.
    assert_eq!(counts(Edits::htk(b"abc", b"cde").unwrap()), [0, 2, 2]);
    assert_eq!(counts(Edits::new(b"abc", b"cde").unwrap()), [3, 0, 0]);
}

fn naive_cost(a: &[u8], b: &[u8], substitution: usize, gap: usize) -> usize {
    if a.is_empty() || b.is_empty() {
        return gap * (a.len() + b.len());
    }
    let paired = naive_cost(&a[1..], &b[1..], substitution, gap) + substitution * usize::from(a[0] != b[0]);
    let deleted = naive_cost(&a[1..], b, substitution, gap) + gap;
    let inserted = naive_cost(a, &b[1..], substitution, gap) + gap;
    paired.min(deleted).min(inserted)
}

fn cost(edits: Edits, substitution: usize, gap: usize) -> usize {
    edits.substitutions * substitution + (edits.deletions + edits.insertions) * gap
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn every_kind_finds_the_cheapest_edits(a in "[a-d]{0,6}", b in "[a-d]{0,6}") {
        let [a, b] = [a.as_bytes(), b.as_bytes()];
        prop_assert_eq!(cost(Edits::jiwer(a, b)?, 1, 1), naive_cost(a, b, 1, 1));
        prop_assert_eq!(cost(Edits::htk(a, b)?, 10, 7), naive_cost(a, b, 10, 7));
        // A slightly dearer substitution stands for the preference for hits.
        prop_assert_eq!(cost(Edits::new(a, b)?, 101, 100), naive_cost(a, b, 101, 100));
    }
}
