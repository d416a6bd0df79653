//! Makes classes of the labels that other people's models give their columns.

use std::collections::BTreeMap;

use cantus_hmm::Unit;
use cantus_lyrics::Phone;

use super::classes::{Classes, Description, Pooling, ScoreKind, Spelling};
use crate::{AcousticError, Error};

/// The labels with which CTC models part words. SentencePiece's is `▁`.
const SEPARATORS: [&str; 3] = ["|", " ", "▁"];
/// What SentencePiece, WordPiece and byte-pair vocabularies put before a piece of a word.
const PIECE_MARKS: [&str; 3] = ["▁", "##", "Ġ"];
/// An alphabet may have this many labels of several letters, such as `sil`, `unk` or `ch`.
const MOST_LONG_LABELS: usize = 8;
/// With this many of the 39 phones, the labels are meant as ARPAbet. An alphabet holds 16 of their names.
const MOST_PHONES_BY_CHANCE: usize = 25;

/// A label and the model's column for it.
type Column<'a> = (usize, &'a str);

/// The sung classes: the name of each and its columns, and how words are spelled with them.
struct Inventory {
    classes: Vec<(String, Vec<usize>)>,
    spelling: Spelling,
}

impl Classes {
    /// The classes of a model that gives log posteriors or logits for every frame.
    ///
    /// `labels` names each column: either all 39 ARPAbet phones or single letters, in any letter case. `rest` is the
    /// column of frames in which nobody sings. Columns of one sound, such as `AH0`, `AH1` and `AH2`, add up. Other
    /// columns, such as `<unk>` or the wildcard `*`, are ignored.
    ///
    /// # Errors
    ///
    /// An [`AcousticError`] if `rest` is no column, a phone is missing, or the labels are subwords or something else.
    pub fn from_labels(labels: &[impl AsRef<str>], rest: usize) -> Result<Self, Error> {
        Ok(describe(ScoreKind::Posteriors, labels, rest)?.try_into()?)
    }

    /// The classes of a CTC model, such as wav2vec2 or MMS, whose column `blank` may come between any two others.
    ///
    /// # Errors
    ///
    /// As [`Classes::from_labels`].
    pub fn from_ctc_labels(labels: &[impl AsRef<str>], blank: usize) -> Result<Self, Error> {
        Ok(describe(ScoreKind::Ctc, labels, blank)?.try_into()?)
    }
}

fn describe(kind: ScoreKind, labels: &[impl AsRef<str>], rest: usize) -> Result<Description, AcousticError> {
    let rest_label = labels.get(rest).ok_or(AcousticError::Rest(rest))?.as_ref();
    let others: Vec<Column> =
        labels.iter().map(AsRef::as_ref).enumerate().filter(|&(column, _)| column != rest).collect();
    // The phones' names hold no single vowel, and a vocabulary of subwords may hold all of them by chance.
    let Inventory { mut classes, spelling } =
        if has_vowel_letters(&others) { letters(&others)? } else { phones(&others)? };

    let rest_class = classes.len();
    classes.push((rest_label.into(), vec![rest]));
    let separators = others.iter().filter(|(_, label)| SEPARATORS.contains(label));
    let separators: Vec<usize> = separators.map(|&(column, _)| column).collect();
    let mut separator = None;
    if kind == ScoreKind::Ctc && !separators.is_empty() {
        // Lyrics already say where words end, so to the aligner a separator is one more blank.
        classes[rest_class].1.extend(&separators);
        separator = Some(classes.len());
        classes.push((SEPARATORS[0].into(), separators));
    }

    let units = (0..=rest_class).map(Unit::free).collect();
    let (names, sources) = classes.into_iter().unzip();
    Ok(Description {
        spelling,
        separator,
        pooling: Some(Pooling { columns: labels.len(), sources }),
        ..Description::new(kind, names, units, rest_class, vec![rest_class])
    })
}

fn phones(labels: &[Column]) -> Result<Inventory, AcousticError> {
    let mut columns = vec![Vec::new(); Phone::COUNT];
    for &(column, label) in labels {
        if let Some(phone) = Phone::from_name(label) {
            columns[phone.index()].push(column);
        }
    }
    let missing: Vec<_> =
        Phone::all().filter(|phone| columns[phone.index()].is_empty()).map(Phone::name).collect();
    if missing.is_empty() {
        let classes = Phone::all().map(|phone| phone.name().into()).zip(columns).collect();
        Ok(Inventory { classes, spelling: Spelling::Phones })
    } else if Phone::COUNT - missing.len() > MOST_PHONES_BY_CHANCE {
        Err(AcousticError::MissingPhones(missing))
    } else {
        Err(AcousticError::UnknownLabels)
    }
}

fn letters(labels: &[Column]) -> Result<Inventory, AcousticError> {
    if let Some(subword) = subword(labels) {
        return Err(AcousticError::Subwords(subword.into()));
    }
    let mut columns = BTreeMap::<char, Vec<usize>>::new();
    for &(column, label) in labels {
        if let Some(letter) = letter(label) {
            columns.entry(letter).or_default().push(column);
        }
    }
    let units = columns.keys().copied().zip(0..).collect();
    let classes = columns.into_iter().map(|(letter, columns)| (letter.into(), columns)).collect();
    Ok(Inventory { classes, spelling: Spelling::Letters(units) })
}

/// The letter or apostrophe that a label consists of, in lower case.
fn letter(label: &str) -> Option<char> {
    label.to_lowercase().parse().ok().filter(|&letter: &char| letter.is_alphabetic() || letter == '\'')
}

fn has_vowel_letters(labels: &[Column]) -> bool {
    "aeiou".chars().all(|vowel| labels.iter().any(|(_, label)| letter(label) == Some(vowel)))
}

/// A label that shows the vocabulary to be one of subwords. Such a model spells most words without its single letters.
fn subword<'a>(labels: &[Column<'a>]) -> Option<&'a str> {
    let is_word = |text: &str| !text.is_empty() && text.chars().all(char::is_alphabetic);
    let is_piece =
        |label: &&str| PIECE_MARKS.iter().any(|mark| label.strip_prefix(mark).is_some_and(is_word));
    let is_long = |label: &&str| is_word(label) && label.chars().count() > 1;
    let names = || labels.iter().map(|&(_, label)| label);
    names().find(is_piece).or_else(|| names().filter(is_long).nth(MOST_LONG_LABELS))
}
