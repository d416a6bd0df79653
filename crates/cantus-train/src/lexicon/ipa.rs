//! Maps the phones of Spanish, French and German onto the nearest English ones.

use cantus_lyrics::{Dictionary, Language, Phone, Pronunciation};

/// Reads rows of a word and its space-separated phones, the first and last of tab-separated fields.
pub fn dictionary(text: &str, language: Language) -> Dictionary {
    let entry = |line| {
        let (word, _) = str::split_once(line, '\t')?;
        let (_, ipa) = line.rsplit_once('\t')?;
        Some((word, phones(ipa, language)?))
    };
    text.lines().filter_map(entry).collect()
}

/// `None` if a symbol is foreign to these languages.
fn phones(ipa: &str, language: Language) -> Option<Pronunciation> {
    let joined = ipa.replace("a ɪ̯", "AY").replace("a ʊ̯", "AW").replace("ɔ ʏ̯", "OY").replace("ɔ ɪ̯", "OY");
    let names: Option<Vec<&str>> = joined.split(' ').map(|symbol| nearest(symbol, language)).collect();
    let mut phones = Phone::sequence(&names?.join(" "));
    phones.dedup();
    (!phones.is_empty()).then_some(phones)
}

fn nearest(symbol: &str, language: Language) -> Option<&str> {
    let spanish = language == Language::Spanish;
    // Length, aspiration, palatalisation, and the marks for dental, non-syllabic and voiceless are dropped.
    Some(match symbol.trim_end_matches(['ː', 'ʰ', 'ʲ', '\u{32a}', '\u{32f}', '\u{325}']) {
        "AY" | "AW" | "OY" => symbol,
        "a" | "ɑ" | "ɑ̃" => "AA",
        "e" if spanish => "EH",
        "e" => "EY",
        "ɛ" => "EH",
        "ɛ̃" | "œ̃" => "AE",
        "i" => "IY",
        "ɪ" => "IH",
        "o" | "ɔ̃" => "OW",
        "ɔ" => "AO",
        "u" | "y" => "UW",
        "ʊ" | "ʏ" | "ø" | "œ" => "UH",
        "ə" | "ɐ" => "AH",
        "b" | "β" => "B",
        "d" => "D",
        "ð" => "DH",
        "f" => "F",
        "ɡ" | "ɣ" | "ɟ" => "G",
        "ç" if !spanish => "SH",
        "r" | "ɾ" if spanish => "R",
        // The uvular r is a weak noise at the back of the mouth, far closer to h than to the English r.
        "h" | "x" | "χ" | "ç" | "ʁ" | "ʀ" | "r" => "HH",
        "ʎ" if !spanish => "L",
        "j" | "ʝ" | "ɟʝ" | "ʎ" => "Y",
        "k" | "c" => "K",
        "l" => "L",
        "m" => "M",
        "n" => "N",
        "ŋ" => "NG",
        "ɲ" if spanish => "N Y",
        "ɲ" => "N",
        "p" => "P",
        "s" | "θ" => "S",
        "ʃ" => "SH",
        "t" => "T",
        "v" => "V",
        "w" | "ɥ" => "W",
        "z" => "Z",
        "ʒ" => "ZH",
        "tʃ" | "t͡ʃ" => "CH",
        "dʒ" => "JH",
        "ts" | "t͡s" => "T S",
        "p͡f" => "P F",
        "n̩" | "ŋ̩" | "ŋ̍" | "m̩" | "ɱ̩" => "AH N",
        "l̩" => "AH L",
        "ʔ" => "",
        _ => return None,
    })
}
