//! Recognises repeat marks, in the four languages.

use crate::text::comparable;

const MOST_REPEATS: usize = 64;
/// The most bytes in a mark.
const LONGEST_MARK: usize = 32;

/// The verb, without accents.
pub const REPEAT_WORDS: [&str; 4] = ["repeat", "repetir", "repeter", "wiederholen"];
/// What follows a count.
const UNITS: [&str; 5] = ["x", "times", "fois", "veces", "mal"];
/// Makers whose models have names like `X5`.
const BRANDS: [&str; 8] = ["bmw", "beamer", "beemer", "bimmer", "jaguar", "iphone", "model", "galaxy"];

/// The count in `x2`, `2 x`, `repeat 3 times`, `bis` and the like.
pub fn repeat_count(text: &str) -> Option<usize> {
    if text.len() > LONGEST_MARK {
        return None;
    }
    let joined = comparable(&text.replace(['×', '*'], "x")).replace(' ', "");
    let after_verb = REPEAT_WORDS.iter().find_map(|verb| joined.strip_prefix(verb));
    let rest = after_verb.unwrap_or(&joined);
    if after_verb == Some("") || matches!(rest, "bis" | "twice") {
        return Some(2);
    }
    let count = rest.strip_prefix('x').or_else(|| UNITS.iter().find_map(|unit| rest.strip_suffix(unit)))?;
    count.parse().ok().filter(|count| (1..=MOST_REPEATS).contains(count))
}

/// Takes a repeat mark off the end of a line.
pub fn split_repeat(text: &str) -> (&str, Option<usize>) {
    let start =
        if text.ends_with([')', ']', '}']) { text.rfind(['(', '[', '{']) } else { bare_mark_start(text) };
    if let Some(start) = start
        && let Some(count) = repeat_count(&text[start..])
    {
        return (text[..start].trim_end(), Some(count));
    }
    (text, None)
}

/// Without brackets only the short forms count: "say it 2 times" is sung.
fn bare_mark_start(text: &str) -> Option<usize> {
    if !text.ends_with(|letter: char| letter.is_ascii_digit() || "xX×".contains(letter)) {
        return None;
    }
    let is_mark = |&start: &usize| {
        let (before, mark) = text.split_at(start);
        mark.contains(['x', 'X', '×'])
            && mark.contains(|letter: char| letter.is_ascii_digit())
            && repeat_count(mark).is_some_and(|count| !is_name_or_size(before, mark.trim(), count))
    };
    [text.rfind(" x "), text.rfind(" X "), text.rfind(' '), Some(0)].into_iter().flatten().find(is_mark)
}

/// Whether what looks like a mark ends a name or a measure, as in "my BMW X5" and "a 2 x 4".
fn is_name_or_size(before: &str, mark: &str, count: usize) -> bool {
    /// Few lines are sung more often than this.
    const USUAL_REPEATS: usize = 4;
    let Some(previous) = before.split_whitespace().next_back() else { return false };
    let is_size = mark.contains(' ') && previous.parse::<u32>().is_ok();
    let is_acronym = previous.len() > 1
        && previous.chars().all(|letter| letter.is_ascii_uppercase())
        && before.contains(char::is_lowercase);
    let follows_article =
        ["a", "an", "the", "my", "new", "his", "their"].contains(&comparable(previous).as_str());
    let is_capital = mark.starts_with('X');
    let is_model = is_capital && (is_acronym || follows_article || count > USUAL_REPEATS);
    count == 1 || is_size || is_model || BRANDS.contains(&comparable(previous).as_str())
}
