//! Words split as they are sung.

use cantus_lyrics::Language::{self, English, French, German, Spanish};
use cantus_lyrics::{Phone, TimedPhone, TimedWord};
use proptest::prelude::*;

/// Each phone lasts a second.
pub fn word(text: &str, phones: &[Phone], language: Language) -> TimedWord {
    let timed =
        |(&phone, second): (&Phone, u8)| TimedPhone { phone, start: second.into(), end: (second + 1).into() };
    let mut word =
        TimedWord::new(text, 0.0..phones.len() as f64, 1.0, phones.iter().zip(0..).map(timed).collect());
    word.split_syllables(language);
    word
}

fn texts(word: &TimedWord) -> Vec<&str> {
    word.spelled_syllables().into_iter().map(|(text, _)| text).collect()
}

#[test]
#[cfg(feature = "models")]
fn the_shipped_pronunciations_split_words_as_sung() {
    let mut wrong = Vec::new();
    for (language, words) in [
        (
            English,
            "some|one be|tween lit|tle qui|et twin|kle won|der a|bove Mo|ther, a|ny|one lone|ly safe|ly sing|ing fin|ger \
             peo|ple a|round flow|er high|er go|ing worn-|out pock|et tax|i un|known some|where beau|ti|ful al|ways \
             hel|lo sor|ry (for|get) lo|vin’ ra|di|o sis|ter ta|ble night some|thing coun|try na|tion did|n't",
        ),
        (
            Spanish,
            "dí|a po|e|ma ca|lle pe|rro co|ra|zón ni|ño es|tre|lla quie|ro can|ción no|che a|ho|ra siem|pre",
        ),
        (French, "a|mour beau|coup tou|jours oi|seau ou|vrir chan|son l’é|té"),
        (German, "Lie|be Mäd|chen tan|zen Stra|ße Son|ne ge|hen Kat|ze"),
    ] {
        let pronouncer = cantus_lyrics::pronouncer(language).unwrap();
        for expected in words.split_whitespace() {
            let text = expected.replace('|', "");
            let found = texts(&word(&text, &pronouncer.pronounce(&text).unwrap()[0], language)).join("|");
            if found != expected {
                wrong.push(found);
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_syllable_begins_with_its_onset() {
    let starts = |text: &str, phones: &str| {
        let word = word(text, &Phone::sequence(phones), English);
        word.syllables.iter().map(|syllable| syllable.start).collect::<Vec<_>>()
    };
    assert_eq!(starts("between", "B IH T W IY N"), [0.0, 2.0]);
    assert_eq!(starts("singing", "S IH NG IH NG"), [0.0, 3.0]);
    assert_eq!(texts(&word("7", &Phone::sequence("S EH V AH N"), English)), ["7", ""]);
}

#[test]
fn syllables_follow_an_edit() {
    let mut word = word("mother", &Phone::sequence("M AH DH ER"), English);
    for (text, expected) in [("fathers", ["fa", "thers"]), ("é", ["é", ""])] {
        word.text = text.into();
        assert_eq!(texts(&word), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(2), cases: 3000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_word_has_a_syllable_for_each_vowel(
        text in "[aeioucklrstxnéß'(7я-]{0,10}",
        indexes in prop::collection::vec(0..Phone::COUNT, 0..10),
    ) {
        let phones: Vec<Phone> = indexes.into_iter().filter_map(Phone::from_index).collect();
        let word = word(&text, &phones, English);
        prop_assert_eq!(texts(&word).concat(), text);
        prop_assert_eq!(word.syllables.len(), phones.iter().filter(|phone| phone.is_vowel()).count().max(1));
        prop_assert!(word.syllables.array_windows().all(|[own, next]| own.start < own.end && own.end == next.start));
    }
}
