//! General models against enumeration, and fitting against known sources.

use approx::assert_abs_diff_eq;
use cantus_classify::Gmm;
use cantus_hmm::{Covariance, Error, GaussianHmm, GaussianHmmParams, Hmm};
use ndarray::{Array2, array, s};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Every path of three states through the frames, with its log probability.
fn all_paths(hmm: &Hmm, scores: &Array2<f64>) -> Vec<(Vec<usize>, f64)> {
    let frames = scores.nrows() as u32;
    let mut paths = Vec::new();
    for code in 0..3_usize.pow(frames) {
        let path: Vec<usize> = (0..frames).map(|frame| code / 3_usize.pow(frame) % 3).collect();
        let moves: f64 = path.array_windows().map(|&[from, to]| hmm.transitions()[[from, to]].ln()).sum();
        let emissions: f64 = path.iter().enumerate().map(|(frame, &state)| scores[[frame, state]]).sum();
        let log = hmm.start()[path[0]].ln() + moves + emissions;
        paths.push((path, log));
    }
    paths
}

#[test]
fn a_general_model_agrees_with_listing_every_path() {
    let ergodic = array![[0.5, 0.3, 0.2], [0.0, 0.9, 0.1], [0.3, 0.3, 0.4]];
    let left_to_right = array![[0.5, 0.5, 0.0], [0.0, 0.9, 0.1], [0.0, 0.0, 1.0]];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    // At the wider spread, probabilities beside a frame's best underflow.
    for spread in [4, 3000].repeat(10) {
        for transitions in [&ergodic, &left_to_right] {
            let hmm = Hmm::new(array![0.6, 0.4, 0.0], transitions.clone()).unwrap();
            let scores =
                Array2::from_shape_fn((5, 3), |_| f64::from(random.random_range(-16 * spread..0)) / 16.0);
            let paths = all_paths(&hmm, &scores);
            let total = cantus_math::log_sum_exp(paths.iter().map(|(_, log)| *log));
            let mut states = Array2::<f64>::zeros((5, 3));
            let mut moves = Array2::<f64>::zeros((3, 3));
            for (path, log) in &paths {
                for (frame, &state) in path.iter().enumerate() {
                    states[[frame, state]] += (log - total).exp();
                }
                for &[from, to] in path.array_windows() {
                    moves[[from, to]] += (log - total).exp();
                }
            }

            let best = paths.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            assert_eq!(hmm.viterbi(&scores).unwrap().states, best.0);
            assert_abs_diff_eq!(hmm.log_likelihood(&scores).unwrap(), total, epsilon = 1e-9);
            let found = hmm.forward_backward(&scores).unwrap();
            for (found, listed) in
                found.states.iter().zip(&states).chain(found.transitions.iter().zip(&moves))
            {
                assert_abs_diff_eq!(found, listed, epsilon = 1e-9);
            }
        }
    }
}

/// Frames from two states that change with probability 0.1, and those states. The second lies at (3, 3), and only
/// its dimensions are correlated.
fn source(frames: usize, seed: u64) -> (Array2<f64>, Vec<usize>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut state = 0;
    let mut rows = Vec::new();
    let mut states = Vec::new();
    for _ in 0..frames {
        if random.random_bool(0.1) {
            state = 1 - state;
        }
        let [x, y]: [f64; 2] = std::array::from_fn(|_| random.random_range(-1.0..1.0));
        rows.push(if state == 0 { [x, y] } else { [3.0 + x, 3.0 + x + y] });
        states.push(state);
    }
    (rows.into(), states)
}

#[test]
fn no_baum_welch_step_lowers_the_likelihood() {
    let (frames, _) = source(1000, 2);
    let gaussian =
        |mean| Gmm::new(Covariance::Diagonal, array![1.0], array![[mean, mean]], array![[4.0, 4.0]]);
    let mut mixtures = vec![gaussian(1.0).unwrap(), gaussian(2.0).unwrap()];
    let mut hmm = Hmm::uniform(2).unwrap();
    let mut scores = Vec::new();
    for _ in 0..15 {
        let score;
        (hmm, mixtures, score) =
            hmm.baum_welch(&mixtures, &[frames.view()], array![1e-3, 1e-3].view()).unwrap();
        scores.push(score);
    }
    assert!(scores.is_sorted_by(|before, after| *after >= before - 1e-3), "{scores:?}");
    assert_abs_diff_eq!(mixtures[1].means()[[0, 0]], 3.0, epsilon = 0.1);
}

#[test]
fn one_call_recovers_a_source_from_several_sequences() {
    let sequences = [source(1500, 3).0, source(0, 4).0, source(1, 5).0, source(1500, 6).0];
    let views: Vec<_> = sequences.iter().map(|frames| frames.view()).collect();
    let (test, truth) = source(500, 7);
    let mut scores = Vec::new();
    for covariance in [Covariance::Diagonal, Covariance::Full] {
        let params = GaussianHmmParams::new(2).with_covariance(covariance).with_seed(9);
        let model = params.fit(&views).unwrap();
        assert_eq!(model, params.fit(&views).unwrap());

        let high = usize::from(model.means()[[1, 0]] > model.means()[[0, 0]]);
        assert_abs_diff_eq!(model.means()[[high, 1]], 3.0, epsilon = 0.1);
        assert_abs_diff_eq!(model.hmm().transitions()[[high, high]], 0.9, epsilon = 0.03);
        if covariance == Covariance::Full {
            assert_abs_diff_eq!(model.mixtures()[high].covariances()[[0, 1]], 1.0 / 3.0, epsilon = 0.04);
        }
        let predicted = model.predict(test.view()).unwrap();
        assert!(predicted.iter().zip(&truth).all(|(&found, &truth)| (found == high) == (truth == 1)));
        assert_abs_diff_eq!(model.posteriors(test.view()).unwrap().sum(), 500.0, epsilon = 1e-6);
        scores.push(model.score(test.view()).unwrap());

        let stored = postcard::to_stdvec(&model).unwrap();
        assert_eq!(postcard::from_bytes::<GaussianHmm<f64>>(&stored).unwrap(), model);
    }
    assert!(scores[1] > scores[0] + 50.0, "{scores:?}");
}

#[test]
fn mixtures_and_several_starts_fit_better() {
    let (frames, _) = source(600, 8);
    let score =
        |params: GaussianHmmParams| params.fit(&[frames.view()]).unwrap().score(frames.view()).unwrap();
    let mut mixed = GaussianHmmParams::new(2);
    mixed.components = 2;
    mixed.tolerance = 1e-6;
    assert!(score(mixed) > score(GaussianHmmParams::new(2)) + 50.0);

    let mut restarted = GaussianHmmParams::new(5);
    restarted.starts = 3;
    let singles = (0..3).map(|seed| score(GaussianHmmParams::new(5).with_seed(seed)));
    assert_abs_diff_eq!(score(restarted), singles.fold(f64::MIN, f64::max));
}

#[test]
fn a_fit_names_what_is_wrong_with_its_input() {
    let (frames, _) = source(10, 1);
    let params = GaussianHmmParams::new(3);
    assert_eq!(params.fit::<f64>(&[]), Err(Error::TooLittleData));
    assert_eq!(params.fit(&[frames.slice(s![..2, ..])]), Err(Error::TooLittleData));
    let uneven = params.fit(&[frames.view(), frames.slice(s![.., ..1])]);
    assert_eq!(uneven, Err(Error::Size { what: "dimensions", expected: 2, found: 1 }));
    assert!(matches!(params.fit(&[(&frames * f64::NAN).view()]), Err(Error::Mixture(_))));
    assert!(matches!(GaussianHmmParams::new(0).fit(&[frames.view()]), Err(Error::Setting { .. })));

    let constant = Array2::<f32>::ones((10, 2));
    assert!(params.fit(&[constant.view()]).unwrap().score(constant.view()).unwrap().is_finite());
}
