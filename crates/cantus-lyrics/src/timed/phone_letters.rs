//! Finds which letter of a word spells each of its phones.
//!
//! This is an edit distance (Wagner and Fischer, 1974) between letters and phones. A letter is silent, or spells one
//! phone or two, and a phone may have no letter. One table serves all four languages. The costs are set by judgement,
//! so that a usual spelling is free and a silent letter is cheaper than a wrong one.

use crate::Phone;

const OTHER_VOWEL_COST: u32 = 4;
const TWO_PHONES_COST: u32 = 2;
const WRONG_LETTER_COST: u32 = 30;

/// Whether a lower-case letter without accents can spell a vowel.
pub fn is_vowel_letter(letter: char) -> bool {
    "aeiouyæœø".contains(letter)
}

/// The phones that a letter usually spells, alone or as the first of a pair such as `th`.
fn usual_phones(letter: char) -> &'static [&'static str] {
    match letter {
        'a' => &["AA", "AE", "AH", "AO", "AW", "AY", "EH", "EY"],
        'b' => &["B", "P", "V"],
        'c' => &["K", "S", "CH", "SH", "TH", "HH"],
        'd' => &["D", "DH", "T", "JH"],
        'e' => &["EH", "IY", "IH", "AH", "EY", "ER"],
        'f' => &["F", "V"],
        'g' => &["G", "JH", "ZH", "K", "HH", "SH", "F"],
        'h' => &["HH"],
        'i' => &["IH", "IY", "AY", "AH", "Y"],
        'j' => &["JH", "ZH", "Y", "HH"],
        'k' | 'q' => &["K"],
        'l' => &["L", "Y", "JH"],
        'm' => &["M", "N"],
        'n' => &["N", "NG", "M"],
        'o' => &["OW", "AA", "AO", "AH", "UW", "UH", "AW", "OY", "W"],
        'p' => &["P", "F"],
        'r' => &["R", "ER", "HH", "D"],
        's' | 'ß' => &["S", "Z", "SH", "ZH"],
        't' => &["T", "TH", "DH", "SH", "CH", "S", "D"],
        'u' => &["UW", "AH", "UH", "W"],
        'v' => &["V", "F", "B"],
        'w' => &["W", "V"],
        'x' => &["Z", "S", "HH"],
        'y' => &["Y", "IY", "AY", "IH", "JH"],
        'z' => &["Z", "S", "TH", "ZH"],
        _ => &[],
    }
}

fn silence_cost(letters: &[char], index: usize) -> u32 {
    match letters[index] {
        letter if !letter.is_alphabetic() => 0,
        letter if index > 0 && letters[index - 1] == letter => 1,
        'h' => 3,
        'e' => 6,
        _ => 10,
    }
}

/// The schwa of "people" and "rhythm" has no letter.
fn unspelled_cost(phone: Phone) -> u32 {
    if phone.name() == "AH" { 11 } else { 14 }
}

fn one_phone_cost(letter: char, phone: Phone) -> u32 {
    if usual_phones(letter).contains(&phone.name()) {
        0
    } else if is_vowel_letter(letter) && phone.is_vowel() {
        OTHER_VOWEL_COST
    } else {
        WRONG_LETTER_COST
    }
}

/// As in "taxi", "Zeit", "niño", "one" and "use".
fn spells_two_phones(letter: char, first: Phone, second: Phone) -> bool {
    matches!(
        (letter, first.name(), second.name()),
        ('x', "K" | "G", "S" | "Z" | "SH")
            | ('z', "T", "S")
            | ('n', "N", "Y")
            | ('o', "W", "AH")
            | ('u', "Y", "UW" | "UH" | "AH")
    )
}

/// The cheapest way to spell the first phones with the first letters, and the last step of that way.
#[derive(Clone, Copy, Default)]
struct Cell {
    cost: u32,
    letters_taken: usize,
    phones_taken: usize,
}

/// For each phone, the index of its letter; for a phone without one, of the letter that follows. The indexes never
/// fall. `letters` are in lower case and without accents.
pub fn letter_of_each_phone(letters: &[char], phones: &[Phone]) -> Vec<usize> {
    let table = cost_table(letters, phones);
    let mut places = vec![0; phones.len()];
    let mut letter_count = letters.len();
    let mut phone_count = phones.len();
    while phone_count > 0 {
        let cell = table[letter_count][phone_count];
        letter_count -= cell.letters_taken;
        places[phone_count - cell.phones_taken..phone_count].fill(letter_count);
        phone_count -= cell.phones_taken;
    }
    places
}

fn cost_table(letters: &[char], phones: &[Phone]) -> Vec<Vec<Cell>> {
    let mut table = vec![vec![Cell::default(); phones.len() + 1]; letters.len() + 1];
    for row in 0..=letters.len() {
        for column in 0..=phones.len() {
            let mut best: Option<Cell> = None;
            let mut offer = |letters_taken: usize, phones_taken: usize, step_cost: u32| {
                let cost = table[row - letters_taken][column - phones_taken].cost + step_cost;
                if best.is_none_or(|best| cost < best.cost) {
                    best = Some(Cell { cost, letters_taken, phones_taken });
                }
            };
            // The first offer wins a tie, so of two letters that could spell a phone, the earlier does.
            if row > 0 {
                offer(1, 0, silence_cost(letters, row - 1));
            }
            if row > 0 && column > 0 {
                offer(1, 1, one_phone_cost(letters[row - 1], phones[column - 1]));
            }
            if row > 0
                && column > 1
                && spells_two_phones(letters[row - 1], phones[column - 2], phones[column - 1])
            {
                offer(1, 2, TWO_PHONES_COST);
            }
            if column > 0 {
                offer(0, 1, unspelled_cost(phones[column - 1]));
            }
            table[row][column] = best.unwrap_or_default();
        }
    }
    table
}
