//! Mixtures against the density's formula, known sources and awkward data.

use std::f64::consts::{E, TAU};

use approx::assert_abs_diff_eq;
use cantus_classify::{Covariance, Error, Gmm, GmmBank, GmmParams, GmmStats, KMeansParams};
use ndarray::{Array1, Array2, array, s};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// A quarter round (0, 0); the rest round (10, -10), with the covariance `[[1, 0.8], [0.8, 1]]`.
fn two_clouds() -> Array2<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut normal = || (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
    let point = |index: usize| {
        let a = normal();
        let b = normal();
        if index.is_multiple_of(4) { [a, b] } else { [10.0 + a, -10.0 + 0.8 * a + 0.6 * b] }
    };
    Array2::from((0..4000).map(point).collect::<Vec<_>>())
}

fn params(components: usize, covariance: Covariance) -> GmmParams {
    let mut params = GmmParams::new(components);
    params.covariance = covariance;
    params
}

/// The density at `[x, y]` of a Gaussian with the mean 0 and the covariance `[[a, b], [b, d]]`.
fn density([x, y]: [f64; 2], [a, b, d]: [f64; 3]) -> f64 {
    let determinant = a * d - b * b;
    let distance = (d * x * x - 2.0 * b * x * y + a * y * y) / determinant;
    (-0.5 * distance).exp() / (TAU * determinant.sqrt())
}

#[test]
fn scores_follow_the_formula() {
    let mixture = |covariance, covariances| {
        Gmm::new(covariance, array![0.3, 0.7], array![[0.0, 1.0], [2.0, -1.0]], covariances).unwrap()
    };
    let diagonal = mixture(Covariance::Diagonal, array![[1.0, 2.0], [0.5, 3.0]]);
    let full = mixture(Covariance::Full, array![[1.0, 0.6, 0.6, 2.0], [0.5, 0.0, 0.0, 3.0]]);
    let frame = array![[0.5, 0.5]];
    for (model, b) in [(diagonal, 0.0), (full, 0.6)] {
        let first = 0.3 * density([0.5, -0.5], [1.0, b, 2.0]);
        let total = first + 0.7 * density([-1.5, 1.5], [0.5, 0.0, 3.0]);
        assert_abs_diff_eq!(model.log_likelihoods(frame.view()).unwrap()[0], total.ln(), epsilon = 1e-12);
        let responsibility = model.responsibilities(frame.view()).unwrap()[[0, 0]];
        assert_abs_diff_eq!(responsibility, first / total, epsilon = 1e-12);

        let entropy = |weight: f64, determinant: f64| weight * (TAU * E * determinant.sqrt() / weight).ln();
        let bound = entropy(0.3, 2.0 - b * b) + entropy(0.7, 1.5);
        assert_abs_diff_eq!(model.entropy_bound().unwrap(), bound, epsilon = 1e-12);
    }
}

#[test]
fn a_fit_recovers_its_source() {
    let frames = two_clouds();
    let clusters = KMeansParams::new(2).fit(frames.view()).unwrap().predict(frames.view()).unwrap();
    for (row, &cluster) in clusters.iter().enumerate() {
        assert_eq!(cluster == clusters[0], row.is_multiple_of(4));
    }
    let model = params(2, Covariance::Full).fit(frames.view()).unwrap();
    let heavy = usize::from(model.weights()[1] > 0.5);
    assert_abs_diff_eq!(model.weights()[heavy], 0.75, epsilon = 1e-3);
    assert_abs_diff_eq!(model.means().row(heavy), array![10.0, -10.0], epsilon = 0.06);
    assert_abs_diff_eq!(model.covariances().row(heavy), array![1.0, 0.8, 0.8, 1.0], epsilon = 0.08);
}

#[test]
fn adapted_means_lie_between_the_old_and_the_data() {
    let frames = two_clouds().slice_move(s![..30, ..]);
    let ubm = GmmParams::new(1).fit(frames.view()).unwrap();
    let adapted = ubm.adapted((&frames + 4.0).view(), 10.0).unwrap();
    assert_abs_diff_eq!(adapted.means(), &ubm.means() + 3.0, epsilon = 1e-9);
}

#[test]
fn merged_steps_never_lower_the_likelihood() {
    let frames = two_clouds();
    for covariance in [Covariance::Diagonal, Covariance::Full] {
        let mut model = params(1, covariance).fit(frames.view()).unwrap().split(5).unwrap();
        let mut previous = f64::MIN;
        for _ in 0..10 {
            let mut stats = GmmStats::new(&model);
            stats.add(&model, frames.slice(s![..;2, ..]), None).unwrap();
            let mut weighted = GmmStats::new(&model);
            weighted.add(&model, frames.slice(s![1..;2, ..]), Some(Array1::ones(2000).view())).unwrap();
            stats.merge(&weighted).unwrap();

            let total = model.log_likelihoods(frames.view()).unwrap().sum();
            assert_abs_diff_eq!(stats.log_likelihood(), total, epsilon = 1e-6);
            assert!(total >= previous);
            previous = total;
            model = stats.update(&model, array![1e-6, 1e-6].view()).unwrap();
        }
    }
}

#[test]
fn a_bank_scores_as_its_mixtures_do() {
    let frames = two_clouds().mapv(|value| value as f32);
    let mixtures = [1, 7, 3].map(|components| GmmParams::new(components).fit(frames.view()).unwrap());
    let scores = GmmBank::new(&mixtures).unwrap().log_likelihoods(frames.view()).unwrap();
    for (mixture, column) in mixtures.iter().zip(scores.columns()) {
        assert_abs_diff_eq!(mixture.log_likelihoods(frames.view()).unwrap(), column, epsilon = 1e-3);
    }
}

#[test]
fn silence_repeats_and_starved_components_fit() {
    let clouds = two_clouds().mapv(|value| value as f32);
    let mut half_silent = clouds.clone();
    half_silent.slice_mut(s![..3000, ..]).fill(-1131.37);
    let on_a_line = Array2::from_shape_fn((300, 13), |(row, column)| (row % 3 * column) as f32 * 1e4);
    for frames in [
        Array2::zeros((100, 3)),
        Array2::from_elem((1, 2), 1e6),
        clouds.slice(s![..3, ..]).to_owned(),
        half_silent,
        on_a_line,
    ] {
        for covariance in [Covariance::Diagonal, Covariance::Full] {
            let model = params(8, covariance).fit(frames.view()).unwrap();
            assert!(model.log_likelihoods(frames.view()).unwrap().iter().all(|score| score.is_finite()));
        }
    }
}

#[test]
fn bad_data_and_bad_models_are_errors() {
    assert_eq!(GmmParams::new(2).fit(Array2::<f32>::zeros((0, 3)).view()), Err(Error::NoData));
    assert_eq!(GmmParams::new(2).fit(array![[f32::NAN]].view()), Err(Error::BadRow(0)));
    let no_components = GmmParams::new(0).fit(array![[1.0]].view());
    assert!(matches!(no_components, Err(Error::Setting { name: "components", .. })));

    let model = GmmParams::new(1).fit(array![[0.0], [1.0]].view()).unwrap();
    let too_wide = model.log_likelihoods(array![[0.0, 0.0]].view());
    assert_eq!(too_wide, Err(Error::Dimensions { expected: 1, found: 2 }));
    let json = serde_json::to_string(&model).unwrap();
    assert_eq!(serde_json::from_str::<Gmm<f64>>(&json).unwrap(), model);
    assert!(serde_json::from_str::<Gmm<f64>>(&json.replace("0.25", "-0.25")).is_err());
}
