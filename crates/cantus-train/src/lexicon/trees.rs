//! Grows a decision tree (CART) for each letter, asking at each node the question that lowers entropy most.

use std::collections::BTreeMap;

use cantus_lyrics::{LetterToSound, Node, Sound};
use rayon::prelude::*;

use super::pairing::Paired;

/// A letter that occurs less often per word is foreign to the language, and is better read as its plain form.
const LEAST_LETTER_SHARE: f32 = 2e-4;
/// In nats over all of a node's examples. Smaller gains fit single words.
const LEAST_GAIN: f32 = 2.0;

/// One occurrence of a letter.
#[derive(Clone, Copy)]
struct Example {
    context: [u16; LetterToSound::SLOTS],
    sound: Sound,
}

/// Whether a slot of the context holds a value.
struct Question {
    slot: usize,
    value: u16,
}

pub fn grow(words: &[Paired]) -> LetterToSound {
    let mut examples = BTreeMap::<char, Vec<Example>>::new();
    for Paired { letters, sounds } in words {
        for (index, &letter) in letters.iter().enumerate() {
            let context = LetterToSound::context(letters, index, sounds);
            examples.entry(letter).or_default().push(Example { context, sound: sounds[index] });
        }
    }
    examples.retain(|letter, seen| {
        letter.is_ascii() || seen.len() as f32 > LEAST_LETTER_SHARE * words.len() as f32
    });
    let tree = |(letter, mut examples): (char, Vec<Example>)| {
        examples.sort_by_key(|example| example.sound);
        (letter, subtree(&examples))
    };
    LetterToSound { trees: examples.into_par_iter().map(tree).collect() }
}

/// The nodes in preorder. `examples` are sorted by sound.
fn subtree(examples: &[Example]) -> Vec<Node> {
    let classes: Vec<&[Example]> = examples.chunk_by(|a, b| a.sound == b.sound).collect();
    let Some(Question { slot, value }) = best_question(&classes) else {
        let commonest = classes.iter().max_by_key(|class| class.len());
        return vec![Node::Leaf(commonest.map_or(Sound::default(), |class| class[0].sound))];
    };
    let (matching, others): (Vec<Example>, Vec<Example>) =
        examples.iter().partition(|example| example.context[slot] == value);
    let yes = subtree(&matching);
    let no = subtree(&others);
    if yes.len() == 1 && yes == no {
        return yes;
    }
    let question = Node::Question { slot: slot as u8, value, otherwise: yes.len() as u32 };
    [vec![question], yes, no].concat()
}

/// The entropy of classes of these sizes, in nats, times their total.
fn total_entropy(counts: impl Iterator<Item = usize>) -> f32 {
    let x_log_x = |count: usize| count as f64 * (count.max(1) as f64).ln();
    let mut total = 0;
    let mut sum = 0.0;
    for count in counts {
        total += count;
        sum += x_log_x(count);
    }
    (x_log_x(total) - sum) as f32
}

/// For each value of a slot, how many examples of each class have it.
fn counts_by_value(classes: &[&[Example]], slot: usize) -> BTreeMap<u16, Vec<usize>> {
    let mut counts = BTreeMap::new();
    for (index, class) in classes.iter().enumerate() {
        for example in *class {
            counts.entry(example.context[slot]).or_insert_with(|| vec![0; classes.len()])[index] += 1;
        }
    }
    counts
}

fn best_question(classes: &[&[Example]]) -> Option<Question> {
    let before = total_entropy(classes.iter().map(|class| class.len()));
    if before <= LEAST_GAIN {
        return None;
    }
    let mut best = None;
    let mut best_gain = LEAST_GAIN;
    for slot in 0..LetterToSound::SLOTS {
        for (value, yes) in counts_by_value(classes, slot) {
            let no = classes.iter().zip(&yes).map(|(class, yes)| class.len() - yes);
            let gain = before - total_entropy(yes.iter().copied()) - total_entropy(no);
            if gain > best_gain {
                best = Some(Question { slot, value });
                best_gain = gain;
            }
        }
    }
    best
}
