//! Maps eSpeak NG's IPA for ten more languages onto the nearest English phones, as the Spanish lexicon does.

use cantus_lyrics::{Phone, Pronunciation};

/// Marks of stress, length, palatalisation and nasality, which our phones do not have.
const MARKS: [char; 7] = ['ˈ', 'ˌ', 'ː', 'ʲ', '\u{303}', '"', '^'];

/// The phones of each word of a sentence, or `None` if it has a symbol that we cannot map. Phones are separated by
/// one space, and words by more.
pub fn words(ipa: &str) -> Option<Vec<Pronunciation>> {
    ipa.split("  ").filter(|word| !word.trim().is_empty()).map(word).collect()
}

fn word(ipa: &str) -> Option<Pronunciation> {
    let mut phones = Vec::new();
    for symbol in ipa.replace(MARKS, "").split_whitespace() {
        match as_one_phone(symbol) {
            Some(name) => phones.extend(Phone::from_name(name)),
            None => {
                for letter in symbol.chars() {
                    phones.extend(Phone::from_name(nearest(letter)?));
                }
            }
        }
    }
    // A long consonant is written twice.
    phones.dedup();
    (!phones.is_empty()).then_some(phones)
}

/// The diphthongs and affricates that English has too.
fn as_one_phone(symbol: &str) -> Option<&'static str> {
    Some(match symbol {
        "ai" | "aɪ" | "æi" => "AY",
        "au" | "aʊ" | "ɐʊ" | "ʌʊ" => "AW",
        "ei" | "eɪ" | "ɛɪ" => "EY",
        "oi" | "oɪ" => "OY",
        "ou" | "əʊ" => "OW",
        "tʃ" | "tɕ" => "CH",
        "dʒ" | "dʑ" => "JH",
        _ => return None,
    })
}

fn nearest(letter: char) -> Option<&'static str> {
    Some(match letter {
        'a' | 'ɑ' => "AA",
        'æ' => "AE",
        'ə' | 'ʌ' | 'ɐ' => "AH",
        'ɔ' => "AO",
        'e' | 'ɛ' => "EH",
        'ɪ' | 'ɨ' | 'ɯ' => "IH",
        'i' => "IY",
        'o' => "OW",
        'ʊ' | 'ø' | 'œ' | 'ɵ' => "UH",
        'u' | 'y' | 'ʉ' => "UW",
        'b' => "B",
        'd' => "D",
        'ð' => "DH",
        'f' => "F",
        'ɡ' | 'ɟ' => "G",
        'h' | 'x' | 'ɣ' | 'ç' | 'ʁ' => "HH",
        'k' | 'c' => "K",
        'l' | 'ɭ' | 'ɫ' | 'ʎ' => "L",
        'm' => "M",
        'n' | 'ɲ' => "N",
        'ŋ' => "NG",
        'p' => "P",
        'r' | 'ɾ' | 'ɹ' => "R",
        's' => "S",
        'ʃ' | 'ɕ' | 'ʂ' => "SH",
        't' => "T",
        'θ' => "TH",
        'v' | 'ʋ' => "V",
        'w' => "W",
        'j' => "Y",
        'z' => "Z",
        'ʒ' | 'ʑ' => "ZH",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_and_mapped() {
        let expected = ["S P EH CH EH", "T UW F OW", "Y UW"].map(Phone::sequence);
        assert_eq!(words("s p ˈɛ tʃ e   t ˈu f f o  ju").unwrap(), expected);
    }

    #[test]
    fn a_switch_of_language_leaves_the_sentence_out() {
        assert_eq!(words("k e  (en) w ˈɛ b (pt-pt)"), None);
    }
}
