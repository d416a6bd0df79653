//! Phone models: training from transcripts, and adaptation against known transforms.

use approx::assert_abs_diff_eq;
use cantus_hmm::{
    Adaptation, AdaptationData, Classes, Graph, PhoneModels, Script, ScriptLine, ScriptWord, Shape,
};
use ndarray::{Array2, Axis, array};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

struct Utterance {
    frames: Array2<f32>,
    script: Script,
    starts: Vec<usize>,
}

/// Six words of one phone each. Each of four phones lights its own dimension; silence lights none.
fn utterance(random: &mut Xoshiro256PlusPlus) -> Utterance {
    let silence = [[0.0_f32; 4]; 8];
    let mut rows = silence.to_vec();
    let mut words = Vec::new();
    let mut starts = Vec::new();
    let mut phone = random.random_range(0..4);
    for _ in 0..6 {
        phone = (phone + random.random_range(1..4)) % 4;
        starts.push(rows.len());
        words.push(ScriptWord::new(vec![vec![phone]]));
        let row = std::array::from_fn(|dimension| f32::from(dimension == phone));
        rows.extend(vec![row; random.random_range(6..14)]);
    }
    rows.extend(silence);
    let frames = Array2::from(rows).mapv(|value| value + random.random_range(-0.3..0.3));
    Utterance { frames, script: Script { lines: vec![ScriptLine { words, skip: None }] }, starts }
}

#[test]
fn a_flat_start_learns_where_the_phones_are() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let corpus: Vec<Utterance> = (0..60).map(|_| utterance(&mut random)).collect();
    let views: Vec<_> = corpus.iter().map(|utterance| utterance.frames.view()).collect();
    let mut models =
        PhoneModels::flat_start(4, ndarray::concatenate(Axis(0), &views).unwrap().view()).unwrap();
    for pass in 0..10 {
        models = models.split(1 + pass / 8).unwrap();
        let mut stats = models.stats().unwrap();
        for Utterance { frames, script, .. } in &corpus {
            stats.add_transcribed(frames.view(), script, &models.plain_grammar()).unwrap();
        }
        models = stats.update().unwrap();
    }
    let test = utterance(&mut random);
    let graph = Graph::new(&test.script, &models.units(), &models.plain_grammar()).unwrap();
    let path = graph.best_path(&scores(&models, &test.frames)).unwrap();
    let starts: Vec<usize> =
        graph.word_spans(&path).into_iter().flatten().map(|word| word.frames.start).collect();
    assert_eq!(starts, test.starts);
}

fn scores(models: &PhoneModels, frames: &Array2<f32>) -> Array2<f32> {
    models.scorer().unwrap().log_likelihoods(frames.view()).unwrap()
}

/// Frames around each of 12 states' own centre, and their states.
fn labelled(count: usize, seed: u64) -> (Array2<f32>, Vec<Option<usize>>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let value = |(row, column): (usize, usize)| {
        let centre = 4.0 * ((row % 12 * (column + 2)).pow(2) as f32).sin();
        centre + random.random_range(-1.0..1.0)
    };
    (Array2::from_shape_fn((count, 2), value), (0..count).map(|row| Some(row % 12)).collect())
}

fn trained() -> PhoneModels {
    let (frames, columns) = labelled(12_000, 0);
    let flat = PhoneModels::flat_start(2, frames.view()).unwrap();
    let mut stats = flat.stats().unwrap();
    stats.add_labelled(frames.view(), &columns).unwrap();
    stats.update().unwrap()
}

fn data(models: &PhoneModels, count: usize, change: fn(Array2<f32>) -> Array2<f32>) -> AdaptationData {
    let (frames, columns) = labelled(count, 1);
    let mut data = AdaptationData::default();
    data.add_labelled(models, change(frames).view(), &columns).unwrap();
    data
}

fn mllr(constrained: bool, classes: Classes, shape: Shape) -> Adaptation {
    Adaptation::Mllr { constrained, classes, shape }
}

/// An affine map whose determinant is 2.
fn affine(frames: Array2<f32>) -> Array2<f32> {
    frames.dot(&array![[1.2, 0.5], [-0.4, 1.5]]) + array![3.0, -1.0]
}

/// A map that no single transform undoes.
fn bend(frames: Array2<f32>) -> Array2<f32> {
    frames.dot(&array![[1.0, 0.5], [0.0, 1.0]]).mapv(|x| x + 0.1 * x * x)
}

#[test]
fn a_known_transform_is_recovered() {
    let models = trained();
    let data = data(&models, 12_000, affine);
    let moved = models.adapted(&data, &mllr(false, Classes::global(), Shape::Full)).unwrap();
    for (old, new) in models.mixtures().iter().zip(moved.mixtures()) {
        for (expected, found) in affine(old.means().to_owned()).iter().zip(new.means()) {
            assert_abs_diff_eq!(expected, found, epsilon = 0.1);
        }
    }

    let constrained = models.adapted(&data, &mllr(true, Classes::global(), Shape::Full)).unwrap();
    let (test, columns) = labelled(60, 2);
    let gaps = scores(&constrained, &affine(test.clone())) - scores(&models, &test);
    for (row, column) in gaps.rows().into_iter().zip(columns) {
        // The frames are spread over twice the area, so every density halves.
        assert_abs_diff_eq!(row[column.unwrap()], 0.5_f32.ln(), epsilon = 0.2);
    }
}

#[test]
fn the_likelihood_rises_with_each_freer_pass() {
    let models = trained();
    let data = data(&models, 6000, bend);
    for constrained in [false, true] {
        let mut adapted = models.clone();
        for pass in [
            mllr(constrained, Classes::global(), Shape::Diagonal),
            mllr(constrained, Classes::global(), Shape::Full),
            mllr(constrained, Classes::tree(&models, 2).unwrap(), Shape::Block(2)),
            Adaptation::Map { relevance: 5.0 },
        ] {
            let before = data.mean_log_likelihood(&adapted).unwrap();
            adapted = adapted.adapted(&data, &pass).unwrap();
            assert!(data.mean_log_likelihood(&adapted).unwrap() > before + 0.01, "{pass:?}");
        }
    }
}

#[test]
fn little_data_takes_a_simpler_transform() {
    let models = trained();
    let with = |count, classes, shape| {
        models.adapted(&data(&models, count, bend), &mllr(true, classes, shape)).unwrap()
    };
    let by_unit = Classes::global().divided(&models, |unit| unit);
    assert_eq!(with(400, by_unit.clone(), Shape::Full), with(400, Classes::global(), Shape::Full));
    assert_eq!(with(120, by_unit.clone(), Shape::Full), with(120, Classes::global(), Shape::Diagonal));
    assert_eq!(with(24, by_unit, Shape::Full), models);
}

#[test]
fn a_fallback_is_a_mixture_and_is_stored() {
    let models = trained();
    let data = data(&models, 1200, affine);
    let transformed = models.adapted(&data, &mllr(true, Classes::global(), Shape::Full)).unwrap();
    let moved = models.adapted(&data, &Adaptation::Map { relevance: 5.0 }).unwrap();
    let (test, _) = labelled(60, 2);
    for (own, general) in [(&transformed, &models), (&moved, &models), (&moved, &transformed)] {
        let mixed = own.clone().with_fallback(general).unwrap();
        let parts = scores(own, &test).into_iter().zip(scores(general, &test));
        for (found, (own, general)) in scores(&mixed, &test).into_iter().zip(parts) {
            assert_abs_diff_eq!(
                found,
                cantus_math::log_add(own + 0.1_f32.ln(), general + 0.9_f32.ln()),
                epsilon = 1e-3
            );
        }
        let stored: PhoneModels = postcard::from_bytes(&postcard::to_stdvec(&mixed).unwrap()).unwrap();
        assert_eq!(scores(&stored, &test), scores(&mixed, &test));
    }
}
