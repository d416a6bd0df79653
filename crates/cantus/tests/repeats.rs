//! Transcription of a chorus that returns, from scores whose true words are known.
#![cfg(all(feature = "transcribe", feature = "models"))]

use cantus::acoustic::ScoreKind;
use cantus::lyrics::Phone;
use cantus::ndarray::Array2;
use cantus::{Heard, Language, Lyrics, Transcriber};
use proptest::prelude::*;

const CHORUS: &str = "gently down the river goes my boat into the morning";
const VARIANT: &str = "gently down the river goes my goat into the morning";
const REST: usize = Phone::COUNT;

fn labels() -> Vec<&'static str> {
    Phone::all().map(Phone::name).chain(["sil"]).collect()
}

/// Two choruses and then the variant, whose `g` beats the chorus's `b` by `lead`.
fn song(lead: f32, gaps: [usize; 3]) -> Heard {
    let pronouncer = cantus::pronouncer(Language::English).unwrap();
    let phones = |line: &str| -> Vec<usize> {
        let phones = line.split(' ').flat_map(|word| pronouncer.pronounce(word).unwrap().remove(0));
        phones.flat_map(|phone| [phone.index(); 8]).collect()
    };
    let mut frames = Vec::new();
    for (line, gap) in [CHORUS, CHORUS, VARIANT].into_iter().zip(gaps) {
        frames.extend(phones(line).into_iter().zip(phones(CHORUS)).chain(vec![(REST, REST); gap]));
    }
    let score = |(frame, class): (usize, usize)| match frames[frame] {
        (best, _) if class == best => 0.0,
        (_, rival) if class == rival => -lead,
        _ => -8.0,
    };
    let scores = Array2::from_shape_fn((frames.len(), REST + 1), score);
    Heard::from_scores(scores.view(), 0.02, &labels(), REST).unwrap()
}

fn words(heard: &Heard, merges_repeats: bool) -> String {
    let vocabulary = Lyrics::parse(&format!("{CHORUS}\n{VARIANT}")).unwrap();
    let pronouncer = cantus::pronouncer(Language::English).unwrap();
    let mut transcriber =
        Transcriber::of_vocabulary(ScoreKind::Likelihoods, &vocabulary, &pronouncer).unwrap();
    transcriber.merges_repeats = merges_repeats;
    transcriber.transcribe_heard(heard).unwrap().to_text().split_whitespace().collect::<Vec<_>>().join(" ")
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn repeats_settle_a_doubtful_word_and_leave_a_clear_one(gaps in prop::array::uniform3(40..200_usize)) {
        let [as_heard, all_alike] = [VARIANT, CHORUS].map(|last| [CHORUS, CHORUS, last].join(" "));
        let doubtful = song(0.5, gaps);
        prop_assert_eq!(&words(&doubtful, false), &as_heard);
        prop_assert_eq!(&words(&doubtful, true), &all_alike);
        prop_assert_eq!(&words(&song(8.0, gaps), true), &as_heard);
    }

    #[test]
    fn silence_of_any_length_has_no_words(frames in 1..400_usize, frame_seconds in 0.005..0.1) {
        let scores = Array2::from_shape_fn((frames, REST + 1), |(_, class)| if class == REST { 0.0 } else { -99.0 });
        prop_assert_eq!(words(&Heard::from_scores(scores.view(), frame_seconds, &labels(), REST).unwrap(), true), "");
    }
}
