//! The shipped lexicons on words as people type them.
#![cfg(feature = "models")]

use cantus::Language::{self, English, French, German, Spanish};
use cantus::lyrics::{Dictionary, Error, Phone};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

#[track_caller]
fn assert_sung_as(language: Language, pairs: &[(&str, &str)]) {
    let pronouncer = cantus::pronouncer(language).unwrap();
    let first = |words: &str| {
        words
            .split(' ')
            .flat_map(|word| pronouncer.pronounce(word).unwrap().swap_remove(0))
            .collect::<Vec<_>>()
    };
    for (typed, plain) in pairs {
        let expected = if plain.contains(char::is_lowercase) { first(plain) } else { Phone::sequence(plain) };
        assert_eq!(first(typed), expected, "{typed}");
    }
}

#[test]
fn english() {
    assert_sung_as(
        English,
        &[
            ("“Don’t!”", "don't"),
            ("‘cause", "K AH Z"),
            ("'hello'", "hello"),
            ("lovin’", "L AH V IH N"),
            ("dreamin", "D R IY M IH N"),
            ("worn-out", "worn out"),
            ("ooooh", "ooh"),
            ("sooo", "so"),
            ("goooood", "good"),
            ("yeaaah", "yeah"),
            ("café", "cafe"),
            ("blorft", "B L AO R F T"),
            ("wе", "we"),
            ("21", "twenty one"),
            ("1999", "nineteen ninety nine"),
            ("$5", "five dollars"),
            ("1,000,000", "one million"),
            ("21st", "twenty first"),
            ("50%", "fifty percent"),
            ("24/7", "twenty four seven"),
            ("R&B", "r and b"),
        ],
    );
}

#[test]
fn spanish_french_and_german() {
    assert_sung_as(
        Spanish,
        &[
            ("¿Quién?", "K Y EH N"),
            ("niño", "N IY N Y OW"),
            ("1984", "mil novecientos ochenta y cuatro"),
            ("$5", "cinco dólares"),
        ],
    );
    assert_sung_as(
        French,
        &[
            ("beaucoup", "B OW K UW"),
            ("L’amour", "L AA M UW HH"),
            ("92", "quatre vingt douze"),
            ("5€", "cinq euros"),
        ],
    );
    assert_sung_as(
        German,
        &[
            ("Straße", "SH T HH AA S AH"),
            ("Liebe", "L IY B AH"),
            ("Mädchen", "M EH T SH AH N"),
            ("21", "ein und zwanzig"),
            ("1989", "neunzehn hundert neun und achtzig"),
        ],
    );
}

#[test]
fn other_scripts_and_languages_are_refused_by_name_unless_the_user_helps() {
    let pronouncer = cantus::pronouncer(English).unwrap();
    let refusal = pronouncer.pronounce("любовь");
    assert!(matches!(refusal, Err(Error::Script { word, script: "Cyrillic" }) if word == "любовь"));
    assert!(matches!(
        ["FR", "en-GB", "ja"].map(str::parse),
        [Ok(French), Ok(English), Err(Error::Language(_))]
    ));
    let helped = pronouncer.with_dictionary(Dictionary::parse("사랑 S AA R AA NG\nlive L AY V").unwrap());
    assert_eq!(
        ["사랑!", "Live"].map(|word| helped.pronounce(word).unwrap()),
        [[Phone::sequence("S AA R AA NG")], [Phone::sequence("L AY V")]]
    );
}

#[test]
fn every_latin_token_gets_phones() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(9);
    let pieces = [
        "a", "e", "h", "er", "ch", "ü", "ß", "İ", "ñ", "œ", "'", "-", ".", ",", "$", "0", "7", "999", "th",
        "s", "in", "½", "²",
    ];
    for language in Language::ALL {
        let pronouncer = cantus::pronouncer(language).unwrap();
        for _ in 0..3000 {
            let token: String =
                (0..random.random_range(1..7)).map(|_| *pieces.choose(&mut random).unwrap()).collect();
            let found = pronouncer.pronounce(&token).unwrap();
            assert!(
                (1..=4).contains(&found.len()) && found.iter().all(|phones| !phones.is_empty()),
                "{token}"
            );
        }
    }
}
