//! Estimation, queries and files, against sums, worked examples and a naive reader.

use std::collections::HashMap;

use approx::assert_abs_diff_eq;
use cantus_lm::{ArpaProblem, Error, Model, ModelParams, Smoothing, State, Vocabulary};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SMOOTHINGS: [Smoothing; 3] = [Smoothing::KneserNey, Smoothing::WittenBell, Smoothing::Katz];
const ROUND: &str =
    "row row row your boat\ngently down the stream\nmerrily merrily merrily merrily\nlife is but a dream";

fn arpa(model: &Model) -> String {
    let mut bytes = Vec::new();
    model.write_arpa(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn probability(model: &Model, history: &str, word: &str) -> f32 {
    let id = |word| model.vocabulary().id(word);
    let state = history.split_whitespace().fold(State::EMPTY, |state, word| model.advance(state, id(word)).1);
    10_f32.powf(model.advance(state, id(word)).0)
}

/// The definition of back-off, on the lines of the file.
fn naive_sentence(arpa: &str, sentence: &str) -> f64 {
    let rows =
        arpa.lines().map(|line| line.split('\t').collect::<Vec<_>>()).filter(|fields| fields.len() > 1);
    let number = |field: Option<&&str>| field.map_or(0.0, |field| field.parse::<f64>().unwrap());
    let table: HashMap<&str, [f64; 2]> =
        rows.map(|row| (row[1], [number(row.first()), number(row.get(2))])).collect();
    let known = sentence.split_whitespace().map(|word| if table.contains_key(word) { word } else { "<unk>" });
    let words: Vec<&str> = ["<s>"].into_iter().chain(known).chain(["</s>"]).collect();
    let mut total = 0.0;
    for end in 1..words.len() {
        for start in 0..=end {
            if let Some([log10, _]) = table.get(&*words[start..=end].join(" ")) {
                total += log10;
                break;
            }
            total += table.get(&*words[start..end].join(" ")).map_or(0.0, |entry| entry[1]);
        }
    }
    total
}

fn assert_sums_to_one(model: &Model, text: &str) {
    let mut state = model.start();
    for word in text.split_whitespace() {
        let all = (0..model.vocabulary().words().len() as u32).filter(|&word| word != Vocabulary::START);
        let total: f32 = all.map(|word| 10_f32.powf(model.advance(state, word).0)).sum();
        assert_abs_diff_eq!(total, 1.0, epsilon = 2e-3);
        state = model.advance(state, model.vocabulary().id(word)).1;
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_model_is_a_distribution_and_reads_back(
        text in "(([a-e] ){1,9}\n){1,60}", other in "(([c-h] ){1,5}\n){1,9}", query in "([a-i] ){1,12}",
        order in 1..=5_usize, smoothing in 0..3_usize, min_count in 1..4_usize,
    ) {
        let mut params = ModelParams::new(order);
        params.smoothing = SMOOTHINGS[smoothing];
        params.min_count = min_count;
        let fitted = params.fit(&text)?;
        let mixed = Model::interpolate(&[(&fitted, 3.0), (&ModelParams::new(2).fit(&other)?, 1.0)])?;
        for model in [fitted.pruned(1e-3)?, fitted.restricted(|word| word != "b"), mixed.adapted_to(&fitted, 0.5)?, mixed, fitted] {
            assert_sums_to_one(&model, &query);
            let file = arpa(&model);
            let score = model.sentence(&query);
            assert_abs_diff_eq!(naive_sentence(&file, &query), score, epsilon = 1e-3);
            assert_abs_diff_eq!(Model::from_arpa(&file)?.sentence(&query), score, epsilon = 1e-4);
            prop_assert_eq!(arpa(&serde_json::from_str(&serde_json::to_string(&model)?)?), file);
        }
    }
}

#[test]
fn worked_examples() {
    let fit = |smoothing| {
        let mut params = ModelParams::new(2);
        params.smoothing = smoothing;
        params.fit("a b\na b\na c").unwrap()
    };
    // Nine tokens of four kinds, and five words to share among.
    let b = (2.0 + 4.0 / 5.0) / 13.0;
    assert_abs_diff_eq!(
        probability(&fit(Smoothing::WittenBell), "a", "b"),
        (2.0 + 2.0 * b) / 5.0,
        epsilon = 1e-6
    );
    // `b` follows one word and `</s>` two, of five bigrams; the discounts are the fallback's.
    let b = 0.5 / 5.0 + 2.5 / 5.0 / 5.0;
    assert_abs_diff_eq!(
        probability(&fit(Smoothing::KneserNey), "a", "b"),
        (1.0 + 1.5 * b) / 3.0,
        epsilon = 1e-6
    );
    // Two bigrams are seen twice and one three times, so Good-Turing makes 1.5 of 2.
    assert_abs_diff_eq!(probability(&fit(Smoothing::Katz), "a", "b"), 1.5 / 3.0, epsilon = 1e-6);
}

#[test]
fn interpolation_is_the_weighted_mean_and_pruning_shrinks() {
    let [a, b] = [ROUND, "row your own canoe"].map(|text| ModelParams::new(3).fit(text).unwrap());
    let mixed = Model::interpolate(&[(&a, 1.0), (&b, 3.0)]).unwrap();
    let mean = 0.25 * probability(&a, "row", "your") + 0.75 * probability(&b, "row", "your");
    assert_abs_diff_eq!(probability(&mixed, "row", "your"), mean, epsilon = 1e-6);
    assert_eq!(a.pruned(0.0).unwrap().sizes(), a.sizes());
    assert_eq!(a.pruned(10.0).unwrap().sizes(), a.sizes()[..1]);
}

#[test]
fn moving_towards_a_style_scales_every_probability_by_its_unigram_ratio() {
    let model = ModelParams::new(3).fit(ROUND).unwrap();
    let style = ModelParams::new(1).fit("dream dream a boat").unwrap();
    let moved = model.adapted_to(&style, 0.5).unwrap();
    for history in ["", "row", "row your", "is but", "stream boat"] {
        let scaled = |word| {
            let is_known = style.vocabulary().words().any(|known| known == word);
            let ratio =
                if is_known { probability(&style, "", word) / probability(&model, "", word) } else { 1.0 };
            ratio.sqrt() * probability(&model, history, word)
        };
        let words = || model.vocabulary().words().filter(|&word| word != "<s>");
        let total: f32 = words().map(scaled).sum();
        for word in words() {
            assert_abs_diff_eq!(probability(&moved, history, word), scaled(word) / total, epsilon = 1e-5);
        }
    }
}

#[test]
fn cut_offs_and_unknown_words() {
    let mut params = ModelParams::new(2);
    params.max_words = 2;
    let model = params.fit(ROUND).unwrap();
    assert!(model.vocabulary().words().eq(["<unk>", "<s>", "</s>", "row", "merrily"]));
    let result = model.perplexity("row boat\r\n\r\n<s> merrily on </s>\r").unwrap();
    assert_eq!((result.sentences, result.words, result.oov_rate), (2, 4, 0.5));
    let log10 = model.sentence("row boat") + model.sentence("merrily on");
    assert_abs_diff_eq!(result.perplexity, 10_f64.powf(-log10 / 6.0), epsilon = 1e-9);
    assert_eq!(ModelParams::new(3).fit(" \n\n").unwrap_err(), Error::NoWords);
}

#[test]
fn malformed_files_name_their_line() {
    let good =
        "\\data\\\nngram 1=2\nngram 2=1\n\n\\1-grams:\n-1 a -0.5\n-1 b\n\n\\2-grams:\n-0.2 a b\n\n\\end\\\n";
    assert_eq!(
        probability(&Model::from_arpa(&good.replace('\n', "\r\n")).unwrap(), "a", "b"),
        10_f32.powf(-0.2)
    );
    let cases = [
        ("\\data\\", "data", 1, ArpaProblem::NoHeader),
        ("ngram 2=1", "ngram 2=x", 3, ArpaProblem::ExpectedCount(2)),
        (
            "ngram 1=2",
            "ngram 1=3000000000",
            7,
            ArpaProblem::WrongCount { order: 1, promised: 3_000_000_000, found: 2 },
        ),
        ("-1 b", "NaN b", 7, ArpaProblem::NotALogarithm("NaN".into())),
        ("-1 b", "0.5 b", 7, ArpaProblem::AboveCertainty),
        ("-1 b", "-1 a", 7, ArpaProblem::Duplicate),
        ("-1 b", "-1 b 0 0", 7, ArpaProblem::TooManyFields(1)),
        ("\\2-grams:", "\\3-grams:", 9, ArpaProblem::ExpectedTitle("\\2-grams:".into())),
        ("-0.2 a b", "-0.2 a c", 10, ArpaProblem::UnlistedWord("c".into())),
        ("-0.2 a b", "-0.2 a", 10, ArpaProblem::TooFewWords(2)),
        ("\\end\\", "", 10, ArpaProblem::CutOff("\\end\\".into())),
    ];
    for (old, new, line, problem) in cases {
        assert_eq!(Model::from_arpa(&good.replace(old, new)).unwrap_err(), Error::Arpa { line, problem });
    }
}
