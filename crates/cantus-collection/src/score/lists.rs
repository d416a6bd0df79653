//! Scores lists of files and answers: singers, languages and search results.
//!
//! The two lists' paths may start from different folders, so they are compared from the end. Two rows match if no
//! other row has a longer end in common with either.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use cantus_eval::{Confusion, top_n};
use cantus_lyrics::fold;

use super::figures::Figures;
use super::pairing::Pair;
use crate::names::{folded, folded_stem};
use crate::text::read_text;
use crate::{Error, ListRow, parse_list};

/// The ranks at which retrieval is measured.
const TOP_N: [usize; 3] = [1, 5, 10];
const MAX_ANSWERS: usize = TOP_N[2];

/// What the two lists say of one file.
#[derive(Clone)]
pub struct Answers {
    truth: String,
    /// Best first.
    guesses: Vec<String>,
}

/// A path's name without its extension, and then its folders from the inside out.
fn parts_from_the_end(path: &Path) -> impl Iterator<Item = OsString> {
    let folders = path.components().rev().skip(1).take_while(|part| matches!(part, Component::Normal(_)));
    std::iter::once(folded_stem(path)).chain(folders.map(|folder| folded(folder.as_os_str())))
}

/// A trie of paths, read from their ends. Node 0 is the root, and a node's number is higher than its parent's.
struct SuffixTrie {
    children: HashMap<(usize, OsString), usize>,
    /// For each node but the root, the first rows whose paths lead through it.
    rows: Vec<Vec<usize>>,
}

impl SuffixTrie {
    fn of(list: &[ListRow]) -> Self {
        let mut trie = Self { children: HashMap::new(), rows: vec![Vec::new()] };
        for (index, row) in list.iter().enumerate() {
            let mut node = 0;
            for part in parts_from_the_end(&row.path) {
                node = trie.child(node, part);
                if trie.rows[node].len() < MAX_ANSWERS {
                    trie.rows[node].push(index);
                }
            }
        }
        trie
    }

    fn child(&mut self, parent: usize, part: OsString) -> usize {
        *self.children.entry((parent, part)).or_insert_with(|| {
            self.rows.push(Vec::new());
            self.rows.len() - 1
        })
    }

    /// The node of the longest end that a path shares with any row.
    fn deepest(&self, path: &Path) -> usize {
        let mut node = 0;
        for part in parts_from_the_end(path) {
            match self.children.get(&(node, part)) {
                Some(&child) => node = child,
                None => break,
            }
        }
        node
    }
}

/// The answers for each row of the reference.
pub fn answers(pair: &Pair) -> Result<Vec<Answers>, Error> {
    let read = |list: &Path| read_text(list, |text| parse_list(text, list, None));
    let truths = read(&pair.reference)?;
    let guesses = read(&pair.estimate)?;
    let trie = SuffixTrie::of(&guesses);
    let nodes: Vec<usize> = truths.iter().map(|truth| trie.deepest(&truth.path)).collect();

    // A guess belongs to the deepest node that claims it.
    let mut owners = vec![0; guesses.len()];
    for &node in &nodes {
        for &guess in &trie.rows[node] {
            owners[guess] = node.max(owners[guess]);
        }
    }
    let mut answers = Vec::new();
    for (truth, node) in truths.into_iter().zip(nodes) {
        let owned = trie.rows[node].iter().filter(|&&guess| owners[guess] == node);
        answers.push(Answers {
            truth: truth.label,
            guesses: owned.map(|&guess| guesses[guess].label.clone()).collect(),
        });
    }
    Ok(answers)
}

impl Answers {
    fn best_guess(&self) -> &str {
        match self.guesses.first() {
            None => "missing",
            // The commands put this quote before a label that looks like a formula.
            Some(guess) if guess.strip_prefix('\'') == Some(&self.truth) => &self.truth,
            Some(guess) => guess,
        }
    }

    /// The rank of the first guess whose path agrees with the truth as far as both name folders.
    fn rank_of_song(&self) -> Option<usize> {
        let as_path = |text: &str| PathBuf::from(text.replace('\\', "/"));
        let truth = as_path(&self.truth);
        let agrees =
            |guess: &Path| parts_from_the_end(guess).zip(parts_from_the_end(&truth)).all(|(a, b)| a == b);
        self.guesses.iter().position(|guess| agrees(&as_path(guess)))
    }
}

pub fn class_figures(all: &[Answers]) -> Result<Figures, Error> {
    let truths: Vec<String> = all.iter().map(|answers| fold(&answers.truth)).collect();
    let guesses: Vec<String> = all.iter().map(|answers| fold(answers.best_guess())).collect();
    let confusion = Confusion::new(&truths, &guesses)?;
    let mut figures = Figures::of(&[("accuracy", confusion.accuracy())]);
    for class in confusion.classes() {
        figures.values.push((format!("precision_{class}"), confusion.precision(class)));
        figures.values.push((format!("recall_{class}"), confusion.recall(class)));
        figures.values.push((format!("f_score_{class}"), confusion.f_score(class)));
    }
    Ok(figures)
}

pub fn retrieval_figures(all: &[Answers]) -> Result<Figures, Error> {
    let ranks: Vec<Option<usize>> = all.iter().map(Answers::rank_of_song).collect();
    let mut figures = Figures::default();
    for n in TOP_N {
        figures.values.push((format!("top_{n}"), top_n(&ranks, n)?));
    }
    Ok(figures)
}
