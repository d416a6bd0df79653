//! Numbers and signs as they are sung.

use num2words::{Lang, Num2Words};

use crate::Language;

/// Longer runs of digits are telephone numbers and the like, read digit by digit.
const LONGEST_NUMBER: usize = 9;

/// The ways to read a run of digits, the likeliest first.
pub fn readings(digits: &str, language: Language) -> Vec<String> {
    let digit = |digit: u8| match (digit, language) {
        (b'0', Language::English) => "oh".into(),
        _ => cardinal(u32::from(digit - b'0'), language),
    };
    let one_by_one = digits.bytes().map(digit).collect::<Vec<_>>().join(" ");
    let is_number = digits.len() <= LONGEST_NUMBER && (digits.len() == 1 || !digits.starts_with('0'));
    let number = match digits.parse() {
        Ok(number) if is_number => number,
        _ => return vec![one_by_one],
    };
    let mut readings = Vec::from_iter(year(number, language));
    readings.push(cardinal(number, language));
    // The form of "one" before a noun.
    match (number, language) {
        (1, Language::French) => readings.push("une".into()),
        (1, Language::Spanish) => readings.push("un".into()),
        (1, Language::German) => readings.push("ein".into()),
        _ => {}
    }
    // As in "nine one one".
    if digits.len() == 3 {
        readings.push(one_by_one);
    }
    readings
}

/// The reading as a year, where that differs from the number's.
fn year(number: u32, language: Language) -> Option<String> {
    match language {
        Language::English if (1100..2100).contains(&number) => Num2Words::new(number).year().to_words().ok(),
        Language::German if (1100..2000).contains(&number) => {
            Some(followed_by(german(number / 100) + " hundert", number % 100, german))
        }
        _ => None,
    }
}

/// The reading of digits with an ending that makes an ordinal or a decade, such as `21st` or `80s`.
pub fn with_ending(digits: &str, ending: &str, language: Language) -> Option<String> {
    if digits.len() > LONGEST_NUMBER {
        return None;
    }
    let number: u32 = digits.parse().ok()?;
    let ordinal = |lang| Num2Words::new(number).lang(lang).ordinal().to_words().ok();
    match (language, ending) {
        (Language::English, "st" | "nd" | "rd" | "th") => ordinal(Lang::English),
        (Language::English, "s" | "'s") => Some(readings(digits, language).swap_remove(0) + "'s"),
        (Language::French, "er" | "re" | "ère" | "e" | "ème" | "eme") => ordinal(Lang::French),
        (Language::Spanish, "o" | "a" | "ro" | "ra" | "do" | "da" | "er") => {
            let stem = "primer segund tercer cuart quint sext séptim octav noven décim"
                .split(' ')
                .nth((number as usize).checked_sub(1)?)?;
            Some(format!("{stem}{}", if ending.ends_with('a') { 'a' } else { 'o' }))
        }
        _ => None,
    }
}

/// The word for a sign that is sung beside a number or between words.
pub fn sign(sign: char, language: Language) -> Option<&'static str> {
    // In the order of `Language::ALL`.
    let words = match sign {
        '$' => ["dollars", "dólares", "dollars", "dollar"],
        '€' => ["euros", "euros", "euros", "euro"],
        '£' => ["pounds", "libras", "livres", "pfund"],
        '%' => ["percent", "por ciento", "pour cent", "prozent"],
        '°' => ["degrees", "grados", "degrés", "grad"],
        '#' => ["number", "número", "numéro", "nummer"],
        '&' => ["and", "y", "et", "und"],
        '.' => ["point", "punto", "point", "komma"],
        _ => return None,
    };
    Some(words[language as usize])
}

fn cardinal(number: u32, language: Language) -> String {
    let by_library = |lang| Num2Words::new(number).lang(lang).to_words().unwrap_or_default();
    match language {
        Language::English => by_library(Lang::English),
        Language::French => by_library(Lang::French),
        Language::Spanish => spanish(number),
        Language::German => german(number),
    }
}

/// One of the space-separated `words`.
fn nth(words: &str, index: u32) -> String {
    words.split(' ').nth(index as usize).expect("each list covers its range of numbers").into()
}

/// `head`, followed by `rest` unless that is zero.
fn followed_by(head: String, rest: u32, spell: fn(u32) -> String) -> String {
    if rest == 0 { head } else { format!("{head} {}", spell(rest)) }
}

fn spanish(number: u32) -> String {
    const SMALL: &str =
        "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince";
    const TENS: &str = "treinta cuarenta cincuenta sesenta setenta ochenta noventa";
    const HUNDREDS: &str = "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos";
    match number {
        0..16 => nth(SMALL, number),
        16..20 => followed_by("dieci".into(), number % 10, spanish),
        20 => "veinte".into(),
        21..30 => followed_by("veinti".into(), number % 10, spanish),
        30..100 if number.is_multiple_of(10) => nth(TENS, number / 10 - 3),
        30..100 => followed_by(nth(TENS, number / 10 - 3) + " y", number % 10, spanish),
        100 => "cien".into(),
        101..1000 => followed_by(nth(HUNDREDS, number / 100 - 1), number % 100, spanish),
        1000..2000 => followed_by("mil".into(), number % 1000, spanish),
        2000..1_000_000 => followed_by(spanish(number / 1000) + " mil", number % 1000, spanish),
        1_000_000..2_000_000 => followed_by("un millón".into(), number % 1_000_000, spanish),
        _ => followed_by(spanish(number / 1_000_000) + " millones", number % 1_000_000, spanish),
    }
}

fn german(number: u32) -> String {
    const SMALL: &str = "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn \
                         fünfzehn sechzehn siebzehn achtzehn neunzehn";
    const TENS: &str = "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig";
    let count = |count: u32| if count == 1 { "ein".into() } else { german(count) };
    match number {
        0..20 => nth(SMALL, number),
        20..100 if number.is_multiple_of(10) => nth(TENS, number / 10 - 2),
        20..100 => format!("{} und {}", count(number % 10), nth(TENS, number / 10 - 2)),
        100..200 => followed_by("hundert".into(), number % 100, german),
        200..1000 => followed_by(count(number / 100) + " hundert", number % 100, german),
        1000..2000 => followed_by("tausend".into(), number % 1000, german),
        2000..1_000_000 => followed_by(count(number / 1000) + " tausend", number % 1000, german),
        1_000_000..2_000_000 => followed_by("eine million".into(), number % 1_000_000, german),
        _ => followed_by(count(number / 1_000_000) + " millionen", number % 1_000_000, german),
    }
}
