//! Grows a decision tree for each letter, splitting where entropy falls most.

use std::collections::BTreeMap;

use cantus_lyrics::{LetterToSound, Node, Sound};
use rayon::prelude::*;

use super::pairing::Paired;

type Example = ([u16; LetterToSound::SLOTS], Sound);

/// A rarer letter is foreign to the language, and is better read as its plain form.
const LEAST_LETTER_SHARE: f32 = 2e-4;
/// In nats over all of a node's examples. Smaller gains fit single words.
const LEAST_GAIN: f32 = 2.0;

pub fn grow(words: &[Paired]) -> LetterToSound {
    let mut examples = BTreeMap::<char, Vec<Example>>::new();
    for (letters, sounds) in words {
        for (index, &letter) in letters.iter().enumerate() {
            examples
                .entry(letter)
                .or_default()
                .push((LetterToSound::context(letters, index, sounds), sounds[index]));
        }
    }
    examples.retain(|letter, seen| {
        letter.is_ascii() || seen.len() as f32 > LEAST_LETTER_SHARE * words.len() as f32
    });
    let tree = |(letter, mut examples): (char, Vec<Example>)| {
        examples.sort_by_key(|example| example.1);
        (letter, subtree(&examples))
    };
    LetterToSound { trees: examples.into_par_iter().map(tree).collect() }
}

/// `examples` are sorted by sound.
fn subtree(examples: &[Example]) -> Vec<Node> {
    let classes: Vec<&[Example]> = examples.chunk_by(|a, b| a.1 == b.1).collect();
    let commonest =
        classes.iter().max_by_key(|class| class.len()).map(|class| class[0].1).unwrap_or_default();
    let Some((slot, value)) = best_question(&classes) else { return vec![Node::Leaf(commonest)] };
    let (yes, no): (Vec<Example>, Vec<Example>) =
        examples.iter().partition(|example| example.0[slot] == value);
    let (yes, no) = (subtree(&yes), subtree(&no));
    if yes.len() == 1 && yes == no {
        return yes;
    }
    [vec![Node::Question { slot: slot as u8, value, otherwise: yes.len() as u32 }], yes, no].concat()
}

fn best_question(classes: &[&[Example]]) -> Option<(usize, u16)> {
    let entropy = |counts: &mut dyn Iterator<Item = usize>| {
        let spread = |count: usize| count as f64 * (count.max(1) as f64).ln();
        let (total, sum) = counts.fold((0, 0.0), |(total, sum), count| (total + count, sum + spread(count)));
        (spread(total) - sum) as f32
    };
    let whole = entropy(&mut classes.iter().map(|class| class.len()));
    let (mut best, mut best_gain) = (None, LEAST_GAIN);
    for slot in (0..LetterToSound::SLOTS).filter(|_| whole > LEAST_GAIN) {
        let mut counts = BTreeMap::<u16, Vec<usize>>::new();
        for (index, class) in classes.iter().enumerate() {
            class.iter().for_each(|example| {
                counts.entry(example.0[slot]).or_insert_with(|| vec![0; classes.len()])[index] += 1
            });
        }
        for (value, yes) in counts {
            let mut no = classes.iter().zip(&yes).map(|(class, yes)| class.len() - yes);
            let gain = whole - entropy(&mut yes.iter().copied()) - entropy(&mut no);
            if gain > best_gain {
                (best, best_gain) = (Some((slot, value)), gain);
            }
        }
    }
    best
}
