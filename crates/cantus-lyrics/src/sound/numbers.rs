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
    let Some(number) = digits.parse().ok().filter(|_| is_number) else { return vec![one_by_one] };
    let year = match language {
        Language::English if (1100..2100).contains(&number) => Num2Words::new(number).year().to_words().ok(),
        Language::German if (1100..2000).contains(&number) => Some(format!(
            "{} hundert {}",
            german(number / 100),
            if number % 100 > 0 { german(number % 100) } else { String::new() }
        )),
        _ => None,
    };
    let feminine = match (number, language) {
        (1, Language::French) => Some("une".into()),
        (1, Language::Spanish) => Some("un".into()),
        (1, Language::German) => Some("ein".into()),
        _ => None,
    };
    let spelled_out = (digits.len() == 3).then_some(one_by_one);
    year.into_iter().chain([cardinal(number, language)]).chain(feminine).chain(spelled_out).collect()
}

/// The reading of digits with an ending that makes an ordinal or a decade, such as `21st` or `80s`.
pub fn with_ending(digits: &str, ending: &str, language: Language) -> Option<String> {
    let number: u32 = digits.parse().ok().filter(|_| digits.len() <= LONGEST_NUMBER)?;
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

fn nth(words: &str, index: u32) -> String {
    words.split(' ').nth(index as usize).unwrap_or_default().into()
}

/// `head`, followed by `rest` unless that is zero.
fn then(head: String, rest: u32, spell: fn(u32) -> String) -> String {
    if rest == 0 { head } else { format!("{head} {}", spell(rest)) }
}

fn spanish(number: u32) -> String {
    const SMALL: &str =
        "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince";
    const TENS: &str = "treinta cuarenta cincuenta sesenta setenta ochenta noventa";
    const HUNDREDS: &str = "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos";
    match number {
        0..16 => nth(SMALL, number),
        16..20 => then("dieci".into(), number % 10, spanish),
        20 => "veinte".into(),
        21..30 => then("veinti".into(), number % 10, spanish),
        30..100 if number.is_multiple_of(10) => nth(TENS, number / 10 - 3),
        30..100 => then(nth(TENS, number / 10 - 3) + " y", number % 10, spanish),
        100 => "cien".into(),
        101..1000 => then(nth(HUNDREDS, number / 100 - 1), number % 100, spanish),
        1000..2000 => then("mil".into(), number % 1000, spanish),
        2000..1_000_000 => then(spanish(number / 1000) + " mil", number % 1000, spanish),
        1_000_000..2_000_000 => then("un millón".into(), number % 1_000_000, spanish),
        _ => then(spanish(number / 1_000_000) + " millones", number % 1_000_000, spanish),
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
        100..200 => then("hundert".into(), number % 100, german),
        200..1000 => then(count(number / 100) + " hundert", number % 100, german),
        1000..2000 => then("tausend".into(), number % 1000, german),
        2000..1_000_000 => then(count(number / 1000) + " tausend", number % 1000, german),
        1_000_000..2_000_000 => then("eine million".into(), number % 1_000_000, german),
        _ => then(count(number / 1_000_000) + " millionen", number % 1_000_000, german),
    }
}
