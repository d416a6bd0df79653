//! Takes out the numbers of verses and lines, and leaves the numbers that are sung.

use super::item::Item;
use crate::text::{is_word, split_while};

const ROMAN_NUMERALS: [&str; 12] = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];

/// A number at the start of a row.
struct Numbered {
    /// The row's index among the items.
    index: usize,
    number: usize,
    /// The bytes that it takes.
    length: usize,
    /// Whether it numbers a verse even if no other does, as `1.` at the start of a stanza.
    is_clear: bool,
}

impl Numbered {
    fn of(text: &str, index: usize, starts_stanza: bool) -> Option<Self> {
        let inside = text.strip_prefix(['(', '[', '#']).unwrap_or(text);
        let (numeral, after) =
            split_while(inside, |letter| letter.is_ascii_digit() || "IVX".contains(letter));
        let roman = ROMAN_NUMERALS.iter().position(|known| *known == numeral).map(|position| position + 1);
        let number = roman.or(numeral.parse().ok()).filter(|_| numeral.len() <= 4)?;
        let (mark, rest) = split_while(after, |letter| ".):]-– \t".contains(letter));
        // "1. 2. 3. go", "3.14" and "1... 2..." are sung, and so is "5-star".
        if rest.starts_with(|letter: char| letter.is_ascii_digit()) || mark.contains("..") || mark == "-" {
            return None;
        }
        let is_marked = !mark.trim().is_empty();
        // A hymnal writes "2 Through many dangers", and a counting song "2 little ducks".
        let is_before_sentence = !mark.is_empty() && roman.is_none() && !rest.starts_with(char::is_lowercase);
        if !is_marked && !(starts_stanza && (rest.is_empty() || is_before_sentence)) {
            return None;
        }
        let is_clear =
            starts_stanza && roman.is_none() && mark.starts_with(['.', ')', ']']) && numeral.len() <= 2;
        Some(Self { index, number, length: text.len() - rest.len(), is_clear })
    }
}

pub fn remove(items: &mut Vec<Item>) {
    let mut found = Vec::new();
    for (index, item) in items.iter().enumerate() {
        if let Item::Text(row, _) = item {
            let starts_stanza = index == 0 || !matches!(items[index - 1], Item::Text(..));
            found.extend(Numbered::of(&row.text, index, starts_stanza));
        }
    }
    for (position, own) in found.iter().enumerate() {
        let follows = position > 0 && found[position - 1].number + 1 == own.number;
        let leads = found.get(position + 1).is_some_and(|next| own.number + 1 == next.number);
        if (own.is_clear || follows || leads)
            && let Item::Text(row, _) = &mut items[own.index]
        {
            row.text.drain(..own.length);
        }
    }
    items.retain(|item| !matches!(item, Item::Text(row, _) if !is_word(&row.text)));
}
