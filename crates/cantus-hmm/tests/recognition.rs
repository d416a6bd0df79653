//! The beam search against trying every sentence, spotting, and adaptation against known transforms.

use cantus_hmm::*;
use ndarray::{Array2, Axis, array};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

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
    let units = [Unit::chain([0, 1], 0.5), Unit::chain([2, 3, 4], 0.3), Unit::chain([5, 1], 0.6)];
    let spellings = [vec![0], vec![0, 1], vec![2], vec![1]];
    let entries: Vec<Entry> = (0..)
        .zip(&spellings)
        .map(|(word, units)| Entry { word: Some(word), units: units.clone(), weight: 0.0 })
        .collect();
    let tree = LexiconTree::new(&entries, &units, &Bigram).unwrap();
    let beam = Beam { grammar_scale: 1.5, insertion_penalty: 0.7, width: 1e3, ..Beam::default() };
    for seed in 0..20 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let scores = Array2::from_shape_fn((9, 6), |_| random.random_range(-6.0_f32..0.0));
        let score = |words: &[u32]| {
            let script =
                words.iter().map(|&word| ScriptWord::new(vec![spellings[word as usize].clone()])).collect();
            let graph = Graph::new(
                &Script { lines: vec![ScriptLine { words: script, skip: None }] },
                &units,
                &Grammar::default(),
            )
            .unwrap();
            let grammar = [9]
                .iter()
                .chain(words)
                .zip(words)
                .map(|(&before, &word)| 1.5 * Bigram.advance(before, word).0 - 0.7);
            graph
                .best_path(&scores)
                .map_or(f32::NEG_INFINITY, |path| path.score as f32 + grammar.sum::<f32>())
        };
        let sentences = (1..=4).flat_map(|length| {
            (0..1_u32 << (2 * length))
                .map(move |code| (0..length).map(|at| code >> (2 * at) & 3).collect::<Vec<_>>())
        });
        let best = sentences.map(|words| score(&words)).fold(f32::NEG_INFINITY, f32::max);

        let lattice = tree.decode(&scores, &Bigram, beam).unwrap();
        let found = lattice.best(5, 1.0, None);
        let texts: Vec<Vec<u32>> =
            found.iter().map(|own| own.words.iter().map(|word| word.word).collect()).collect();
        assert!(
            (found[0].score - best).abs() < 1e-3 && (score(&texts[0]) - best).abs() < 1e-3,
            "{found:?} against {best}"
        );
        assert!(
            found.is_sorted_by(|a, b| a.score >= b.score - 1e-3)
                && (1..5).all(|at| !texts[..at].contains(&texts[at]))
        );
        assert!(found[0].words.iter().flat_map(|word| word.frames.clone()).eq(0..9));
        for frame in 0..9 {
            let total: f32 = lattice
                .arcs(1.0)
                .iter()
                .filter(|arc| arc.frames.contains(&frame))
                .map(|arc| arc.posterior)
                .sum();
            assert!((total - 1.0).abs() < 0.01, "the posteriors of frame {frame} sum to {total}");
        }
    }
}

#[test]
fn spotting_finds_stretches_in_any_order() {
    let units: Vec<Unit> = (0..6).map(Unit::free).collect();
    let heard = [9, 4, 4, 5, 9, 9, 9, 0, 1, 6, 6, 2, 3];
    let scores =
        Array2::from_shape_fn((13, 7), |(frame, column)| if heard[frame] == column { 2.0 } else { -3.0 });
    let found = Spotter::new([[0, 1], [2, 3], [4, 5]], &units, 6).unwrap().find(&scores, 5.0).unwrap();
    assert_eq!(
        found,
        [
            Sighting { words: 2..3, frames: 1..4, gain: 1.0 },
            Sighting { words: 0..2, frames: 7..13, gain: 7.0 }
        ]
    );
}

/// Frames around each of 12 states' own centre, and their states.
fn frames(count: usize, seed: u64) -> (Array2<f32>, Vec<Option<usize>>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let value = |(row, column): (usize, usize)| {
        4.0 * ((row % 12 * (column + 2)).pow(2) as f32).sin() + random.random_range(-1.0..1.0)
    };
    (Array2::from_shape_fn((count, 2), value), (0..count).map(|row| Some(row % 12)).collect())
}

fn trained() -> PhoneModels {
    let (frames, columns) = frames(12_000, 0);
    let flat = PhoneModels::flat_start(2, frames.view()).unwrap();
    let mut stats = flat.stats().unwrap();
    stats.add_labelled(frames.view(), &columns).unwrap();
    stats.update().unwrap()
}

fn data(models: &PhoneModels, count: usize, change: impl Fn(Array2<f32>) -> Array2<f32>) -> AdaptationData {
    let ((frames, columns), mut data) = (frames(count, 1), AdaptationData::default());
    data.add_labelled(models, change(frames).view(), &columns).unwrap();
    data
}

fn mllr(constrained: bool, classes: Classes, shape: Shape) -> Adaptation {
    Adaptation::Mllr { constrained, classes, shape }
}

#[test]
fn a_known_transform_is_recovered() {
    let (models, change) =
        (trained(), |frames: Array2<f32>| frames.dot(&array![[1.2, 0.5], [-0.4, 1.5]]) + array![3.0, -1.0]);
    let data = data(&models, 12_000, change);
    let moved = models.adapted(&data, &mllr(false, Classes::global(), Shape::Full)).unwrap();
    for (old, new) in models.mixtures().iter().zip(moved.mixtures()) {
        assert!(
            (change(old.means().to_owned()) - new.means()).iter().all(|miss| miss.abs() < 0.1),
            "{}",
            new.means()
        );
    }
    // The matrix's determinant is 2, so every density halves.
    let (constrained, (test, columns)) =
        (models.adapted(&data, &mllr(true, Classes::global(), Shape::Full)).unwrap(), frames(60, 2));
    let gaps = constrained.scorer().unwrap().log_likelihoods(change(test.clone()).view()).unwrap()
        - models.scorer().unwrap().log_likelihoods(test.view()).unwrap();
    assert!(
        gaps.axis_iter(Axis(0)).zip(columns).all(|(row, own)| (row[own.unwrap()] + 2_f32.ln()).abs() < 0.2),
        "{gaps}"
    );
}

#[test]
fn the_likelihood_rises_with_each_freer_pass_and_little_data_backs_off() {
    let (models, bend) = (trained(), |frames: Array2<f32>| {
        frames.dot(&array![[1.0, 0.5], [0.0, 1.0]]).mapv(|x| x + 0.1 * x * x)
    });
    let (plenty, tree) = (data(&models, 6000, bend), Classes::tree(&models, 2).unwrap());
    for constrained in [false, true] {
        let passes = [
            (Classes::global(), Shape::Diagonal),
            (Classes::global(), Shape::Full),
            (tree.clone(), Shape::Block(2)),
        ];
        let mut adapted = models.clone();
        for pass in passes
            .map(|(classes, shape)| mllr(constrained, classes, shape))
            .into_iter()
            .chain([Adaptation::Map { relevance: 5.0 }])
        {
            let before = adapted.fit_to(&plenty).unwrap();
            adapted = adapted.adapted(&plenty, &pass).unwrap();
            assert!(adapted.fit_to(&plenty).unwrap() > before + 0.01, "{pass:?}");
        }
    }
    let with = |count, classes, shape| {
        models.adapted(&data(&models, count, bend), &mllr(true, classes, shape)).unwrap()
    };
    let by_unit = Classes::global().divided(&models, |unit| unit);
    assert_eq!(with(400, by_unit.clone(), Shape::Full), with(400, Classes::global(), Shape::Full));
    assert_eq!(with(120, by_unit.clone(), Shape::Full), with(120, Classes::global(), Shape::Diagonal));
    assert_eq!(with(24, by_unit, Shape::Full), models);
}
