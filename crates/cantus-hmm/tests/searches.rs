//! The beam search, the spotter, the phone loop and the trigram against naive versions, on units with skips.

use approx::assert_abs_diff_eq;
use cantus_hmm::{
    Beam, Entry, Hit, LanguageModel, LexiconTree, PhoneLoop, Spotter, State, Unit, UnitTrigram,
};
use cantus_math::log_sum_exp;
use ndarray::{Array2, ArrayView2, s};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const COLUMNS: usize = 7;
const IMPOSSIBLE: f32 = f32::NEG_INFINITY;

/// Three units of one to three states, any of which may have a skip, and scores for them.
fn random_case(seed: u64, frames: usize) -> (Vec<Unit>, Array2<f32>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut units = Vec::new();
    for _ in 0..3 {
        let mut states = Vec::new();
        for _ in 0..random.random_range(1..=3) {
            let mut state = State::new(random.random_range(0..COLUMNS - 1), random.random_range(0.2..0.8));
            state.skip = random.random_bool(0.6).then(|| random.random_range(-1.5..0.0));
            states.push(state);
        }
        units.push(Unit { states, connected: false });
    }
    (units, Array2::from_shape_fn((frames, COLUMNS), |_| random.random_range(-6.0..0.0)))
}

/// The moves out of a state, with their weights. The index after the last state is the way out.
fn moves(states: &[State], from: usize) -> Vec<(usize, f32)> {
    let mut moves = vec![(from, states[from].stay), (from + 1, states[from].leave)];
    if let Some(skip) = states.get(from + 1).and_then(|next| next.skip) {
        moves.push((from + 2, states[from].leave + skip));
    }
    moves
}

/// The best way through all the frames from the first state of `spelling` to its way out.
fn forced(units: &[Unit], spelling: &[usize], state: usize, scores: ArrayView2<f32>) -> f32 {
    let (Some(&unit), true) = (spelling.first(), scores.nrows() >= spelling.len()) else {
        return if spelling.is_empty() && scores.is_empty() { 0.0 } else { IMPOSSIBLE };
    };
    let states = &units[unit].states;
    let later = scores.slice(s![1.., ..]);
    let onward = moves(states, state).into_iter().map(|(to, weight)| match to < states.len() {
        true => weight + forced(units, spelling, to, later),
        false => weight + forced(units, &spelling[1..], 0, later),
    });
    scores[[0, states[state].column]] + onward.fold(IMPOSSIBLE, f32::max)
}

/// The score of every path from a state through all the frames, where `entry` weighs each next unit.
fn free_paths(
    units: &[Unit],
    [before, unit]: [usize; 2],
    state: usize,
    scores: ArrayView2<f32>,
    entry: &dyn Fn(usize, usize, usize) -> f32,
) -> Vec<f32> {
    let states = &units[unit].states;
    let own = scores[[0, states[state].column]];
    let later = scores.slice(s![1.., ..]);
    if later.is_empty() {
        return vec![own];
    }
    let mut paths = Vec::new();
    for (to, weight) in moves(states, state) {
        if to < states.len() {
            let onward = free_paths(units, [before, unit], to, later, entry);
            paths.extend(onward.iter().map(|score| own + weight + score));
            continue;
        }
        for next in 0..units.len() {
            let onward = free_paths(units, [unit, next], 0, later, entry);
            paths.extend(onward.iter().map(|score| own + weight + entry(before, unit, next) + score));
        }
    }
    paths
}

/// Word `i` is likelier after word `i - 1`.
struct Bigram;

impl LanguageModel for Bigram {
    fn start(&self) -> u32 {
        9
    }
    fn advance(&self, state: u32, word: u32) -> (f32, u32) {
        (if word == state + 1 { -0.5 } else { -2.0 }, word)
    }
    fn look_ahead(&self, word: u32) -> f32 {
        -(word as f32)
    }
}

#[test]
fn a_wide_beam_finds_what_trying_every_sentence_does() {
    const FRAMES: usize = 6;
    let spellings = [vec![0], vec![0, 1], vec![2], vec![1]];
    let entry =
        |(word, units): (u32, &Vec<usize>)| Entry { word: Some(word), units: units.clone(), weight: 0.0 };
    let entries: Vec<Entry> = (0..).zip(&spellings).map(entry).collect();
    let mut sentences = Vec::<Vec<u32>>::new();
    for length in 1..=FRAMES {
        let sentence = |code: u32| (0..length).map(|place| code >> (2 * place) & 3).collect();
        sentences.extend((0..1 << (2 * length)).map(sentence));
    }
    for seed in 0..20 {
        let (units, scores) = random_case(seed, FRAMES);
        let score = |words: &Vec<u32>| {
            let spelling: Vec<usize> =
                words.iter().flat_map(|&word| spellings[word as usize].clone()).collect();
            let pairs = [Bigram.start()].into_iter().chain(words.iter().copied()).zip(words);
            let grammar: f32 = pairs.map(|(before, &word)| 1.5 * Bigram.advance(before, word).0 - 0.7).sum();
            grammar + forced(&units, &spelling, 0, scores.view())
        };
        let best = sentences.iter().map(score).fold(IMPOSSIBLE, f32::max);

        let tree = LexiconTree::new(&entries, &units, &Bigram).unwrap();
        let lattice = tree.decode(&scores, &Bigram, Beam::new(1.5, 0.7).pruned(1e3, 1000, 24)).unwrap();
        let found = lattice.best(5, 1.0, None);
        let texts: Vec<Vec<u32>> =
            found.iter().map(|hypothesis| hypothesis.words.iter().map(|word| word.word).collect()).collect();
        assert_abs_diff_eq!(found[0].score, best, epsilon = 1e-3);
        assert_abs_diff_eq!(score(&texts[0]), best, epsilon = 1e-3);
        assert!(found.is_sorted_by(|a, b| a.score >= b.score - 1e-3));
        assert!(texts.len() > 1 && (1..texts.len()).all(|rank| !texts[..rank].contains(&texts[rank])));
        assert!(found[0].words.iter().flat_map(|word| word.frames.clone()).eq(0..FRAMES));
        let arcs = lattice.arcs(1.0);
        for frame in 0..FRAMES {
            let total: f32 =
                arcs.iter().filter(|arc| arc.frames.contains(&frame)).map(|arc| arc.posterior).sum();
            assert_abs_diff_eq!(total, 1.0, epsilon = 0.01);
        }
    }
}

#[test]
fn the_phone_loop_gains_what_the_best_of_all_paths_does() {
    for seed in 0..30 {
        let (units, scores) = random_case(seed, 6);
        // The loop may be in any state before the first frame, so that frame is made to settle where it starts.
        let mut settled = Array2::zeros((7, COLUMNS));
        settled.slice_mut(s![1.., ..]).assign(&scores);
        let mut best = IMPOSSIBLE;
        for (index, unit) in units.iter().enumerate() {
            for state in 0..unit.states.len() {
                let paths = free_paths(&units, [0, index], state, settled.view(), &|_, _, _| -1.0);
                best = paths.into_iter().fold(best, f32::max);
            }
            let entering = free_paths(&units, [0, index], 0, scores.view(), &|_, _, _| -1.0);
            best = entering.into_iter().fold(best, |best, score| best.max(score - 1.0));
        }

        let mut search = PhoneLoop::new(&units, -1.0).unwrap();
        let gains = search.gains(&scores).unwrap();
        assert_abs_diff_eq!(gains.iter().sum::<f32>(), best, epsilon = 1e-4);
        for (row, gain) in scores.rows().into_iter().zip(gains) {
            assert_eq!(search.advance(&row.to_vec()), Ok(gain));
        }
    }
}

#[test]
fn the_trigram_sums_what_all_paths_do() {
    let weight = |before: usize, unit: usize, next: usize| ((before * 5 + unit * 3 + next * 2) % 4) as f32;
    let entry = |before, unit, next| {
        let total: f32 = (0..3).map(|other| weight(before, unit, other)).sum();
        (weight(before, unit, next) / total).ln()
    };
    let trigram = UnitTrigram::from_fn(3, weight).unwrap();
    for seed in 0..30 {
        let (units, scores) = random_case(seed, 6);
        let pairs = (0..9).map(|pair| [pair / 3, pair % 3]);
        let paths = pairs.flat_map(|pair| free_paths(&units, pair, 0, scores.view(), &entry));
        let total = log_sum_exp(paths.map(f64::from)) - 9_f64.ln();
        assert_abs_diff_eq!(trigram.log_likelihood(&units, &scores).unwrap(), total, epsilon = 1e-3);
    }
}

#[test]
fn a_trigram_of_many_units_sums_to_one() {
    let units: Vec<Unit> = (0..37).map(|unit| Unit::chain([unit, unit + 1], 0.4)).collect();
    let trigram =
        UnitTrigram::from_fn(37, |before, unit, next| ((before + 2 * unit + 3 * next) % 7) as f32).unwrap();
    let certain = Array2::<f32>::zeros((2000, 38));
    assert_abs_diff_eq!(trigram.log_likelihood(&units, &certain).unwrap(), 0.0, epsilon = 0.01);
}

/// Scores of 2 for the column heard in each frame, and -3 for the others.
fn heard(columns: &[usize]) -> Array2<f32> {
    let score = |(frame, column): (usize, usize)| if columns[frame] == column { 2.0 } else { -3.0 };
    Array2::from_shape_fn((columns.len(), COLUMNS), score)
}

#[test]
fn spotting_finds_stretches_in_any_order() {
    let units: Vec<Unit> = (0..6).map(Unit::free).collect();
    let spotter = Spotter::new([[0, 1], [2, 3], [4, 5]], &units, 6).unwrap();
    let hits = spotter.find(&heard(&[9, 4, 4, 5, 9, 9, 9, 0, 1, 6, 6, 2, 3]), 5.0).unwrap();
    assert_eq!(
        hits,
        [Hit { words: 2..3, frames: 1..4, gain: 1.0 }, Hit { words: 0..2, frames: 7..13, gain: 7.0 }]
    );
}

#[test]
fn spotting_passes_over_blanks_but_never_a_first_state() {
    let mut units: Vec<Unit> = (0..4).map(|label| Unit::ctc(label, 6)).collect();
    units[2].states[0].skip = Some(0.0);
    let spotter = Spotter::new([[0, 1, 2, 3]], &units, 6).unwrap();
    let gain = |columns: &[usize]| {
        spotter.find(&heard(columns), 3.0).unwrap().iter().map(|hit| hit.gain).sum::<f32>()
    };
    assert_abs_diff_eq!(gain(&[0, 1, 6, 6, 2, 3]), 9.0);
    assert_abs_diff_eq!(gain(&[0, 1, 6, 6, 3, 3]), 6.0);
}
