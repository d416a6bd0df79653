//! General models against enumeration, and training against known sources.

use cantus_classify::{Covariance, Gmm};
use cantus_hmm::{Graph, Hmm, PhoneModels, Script, ScriptLine, ScriptWord};
use ndarray::{Array2, Axis, array};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

#[test]
fn a_general_model_agrees_with_listing_every_path() {
    let hmm =
        Hmm::new(array![0.6, 0.4, 0.0], array![[0.5, 0.3, 0.2], [0.0, 0.9, 0.1], [0.3, 0.3, 0.4]]).unwrap();
    let scores =
        Array2::from_shape_fn((5, 3), |(frame, state)| -(((frame * 5 + state * 3) % 7) as f64) / 2.0);
    let paths: Vec<Vec<usize>> =
        (0..243_usize).map(|code| (0..5).map(|frame| code / 3_usize.pow(frame) % 3).collect()).collect();
    let weight = |path: &Vec<usize>| {
        let moves: f64 = path.array_windows().map(|&[from, to]| hmm.transitions()[[from, to]]).product();
        hmm.start()[path[0]] * moves * (0..5).map(|frame| scores[[frame, path[frame]]]).sum::<f64>().exp()
    };
    let total: f64 = paths.iter().map(weight).sum();
    let best = paths.iter().max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap();
    assert_eq!(&hmm.viterbi(&scores).unwrap().states, best);
    let posteriors = hmm.forward_backward(&scores).unwrap();
    assert!((posteriors.log_likelihood - total.ln()).abs() < 1e-9);
    assert!(
        (posteriors.states[[2, 1]]
            - paths.iter().filter(|path| path[2] == 1).map(weight).sum::<f64>() / total)
            .abs()
            < 1e-9
    );
    let moves = |path: &Vec<usize>| {
        weight(path) * path.array_windows().filter(|pair| **pair == [0, 2]).count() as f64
    };
    assert!((posteriors.transitions[[0, 2]] - paths.iter().map(moves).sum::<f64>() / total).abs() < 1e-9);
}

#[test]
fn baum_welch_recovers_a_source() {
    let (mut random, mut state) = (Xoshiro256PlusPlus::seed_from_u64(2), 0.0);
    let frames = Array2::from_shape_fn((3000, 1), |_| {
        state = if random.random_bool(0.1) { 3.0 - state } else { state };
        state + random.random_range(-1.0..1.0)
    });
    let gaussian = |mean| Gmm::new(Covariance::Diagonal, array![1.0], array![[mean]], array![[4.0]]).unwrap();
    let (mut hmm, mut mixtures) = (
        Hmm::new(array![0.5, 0.5], Array2::from_elem((2, 2), 0.5)).unwrap(),
        vec![gaussian(1.0), gaussian(2.0)],
    );
    let mut previous = f64::MIN;
    for _ in 0..25 {
        let score;
        (hmm, mixtures, score) = hmm.baum_welch(&mixtures, &[frames.view()], array![1e-3].view()).unwrap();
        assert!(score >= std::mem::replace(&mut previous, score) - 1e-3);
    }
    assert!(
        (hmm.transitions()[[0, 1]] - 0.1).abs() < 0.03 && (mixtures[1].means()[[0, 0]] - 3.0_f64).abs() < 0.1
    );
}

#[test]
fn a_flat_start_learns_where_the_phones_are() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    // Each of four phones lights its own dimension; silence lights none.
    let mut utterance = || {
        let (mut rows, mut words, mut starts, mut phone) =
            (vec![[0.0_f32; 4]; 8], Vec::new(), Vec::new(), random.random_range(0..4));
        for _ in 0..6 {
            phone = (phone + random.random_range(1..4)) % 4;
            starts.push(rows.len());
            words.push(ScriptWord::new(vec![vec![phone]]));
            rows.extend(vec![
                std::array::from_fn(|index| f32::from(index == phone));
                random.random_range(6..14)
            ]);
        }
        rows.extend([[0.0; 4]; 8]);
        let frames = Array2::from(rows).mapv(|value| value + random.random_range(-0.3..0.3));
        (frames, Script { lines: vec![ScriptLine { words, skip: None }] }, starts)
    };
    let corpus: Vec<_> = (0..60).map(|_| utterance()).collect();
    let all =
        ndarray::concatenate(Axis(0), &corpus.iter().map(|item| item.0.view()).collect::<Vec<_>>()).unwrap();
    let mut models = PhoneModels::flat_start(4, all.view()).unwrap();
    for pass in 0..10 {
        models = models.split(1 + pass / 8).unwrap();
        let mut stats = models.stats().unwrap();
        for (frames, script, _) in &corpus {
            stats.add_transcribed(frames.view(), script, &models.plain_grammar()).unwrap();
        }
        models = stats.update().unwrap();
    }
    let (frames, script, starts) = utterance();
    let graph = Graph::new(&script, &models.units(), &models.plain_grammar()).unwrap();
    let path = graph.best_path(&models.scorer().unwrap().log_likelihoods(frames.view()).unwrap()).unwrap();
    assert_eq!(
        graph.word_spans(&path).into_iter().flatten().map(|word| word.frames.start).collect::<Vec<_>>(),
        starts
    );
}
