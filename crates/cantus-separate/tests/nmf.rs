//! NMF against its update rule and known factors.

use approx::assert_abs_diff_eq;
use cantus_separate::{Cost, Error, Nmf, NmfParams};
use ndarray::{Array2, ArrayView2, Axis, array, s};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const COSTS: [Cost; 3] = [Cost::Euclidean, Cost::KullbackLeibler, Cost::ItakuraSaito];

fn random(shape: (usize, usize), seed: u64) -> Array2<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Array2::from_shape_fn(shape, |_| 0.01 + random.random::<f64>().powi(3))
}

fn params(components: usize, cost: Cost) -> NmfParams {
    let mut params = NmfParams::new(components);
    params.cost = cost;
    params
}

/// One update for the beta-divergence, from Févotte and Idier's formulas.
fn textbook_step(nmf: &mut Nmf<f64>, data: &Array2<f64>, weights: Option<ArrayView2<f64>>, beta: f64) {
    let exponent = if beta == 0.0 { 0.5 } else { 1.0 };
    let weighted = |part: Array2<f64>| weights.map_or(part.clone(), |weights| part * weights);
    let numerator = |nmf: &Nmf<f64>| weighted(data * nmf.model().unwrap().powf(beta - 2.0));
    let denominator = |nmf: &Nmf<f64>| weighted(nmf.model().unwrap().powf(beta - 1.0));

    let before = nmf.clone();
    let ratio = numerator(nmf).dot(&nmf.bases.t()) / denominator(nmf).dot(&nmf.bases.t());
    nmf.activations *= &ratio.powf(exponent);
    // EM takes the numerator for the bases from before the activations' update.
    let is_em = beta == 1.0 && weights.is_none();
    let source = if is_em { &before } else { &*nmf };
    let ratio = source.activations.t().dot(&numerator(source)) / nmf.activations.t().dot(&denominator(nmf));
    nmf.bases *= &ratio.powf(exponent);
}

#[test]
fn a_step_follows_the_textbook_rule() {
    let data = random((201, 19), 1);
    let weights = random((201, 19), 2);
    for (cost, beta) in COSTS.into_iter().zip([2.0, 1.0, 0.0]) {
        for weights in [None, Some(weights.view())] {
            let mut params = params(4, cost);
            params.momentum = 0.0;
            params.iterations = 3;
            let mut expected = params.fit(data.view(), weights).unwrap();
            textbook_step(&mut expected, &data, weights, beta);
            params.iterations = 4;
            let found = params.fit(data.view(), weights).unwrap();
            assert_abs_diff_eq!(found.model().unwrap(), expected.model().unwrap(), epsilon = 1e-6);
        }
    }
}

#[test]
fn momentum_fits_better_in_as_many_updates() {
    for (seed, cost) in (0..9).zip(COSTS.into_iter().cycle()) {
        let data = random((150, 6), seed).dot(&random((6, 40), seed + 9));
        let error = |momentum| {
            let mut params = params(6, cost);
            params.momentum = momentum;
            params.seed = seed;
            (params.fit(data.view(), None).unwrap().model().unwrap() - &data).abs().sum()
        };
        assert!(error(0.9) < 0.7 * error(0.0), "{cost:?}, {seed}: {} and {}", error(0.9), error(0.0));
    }
}

#[test]
fn ignored_bins_are_predicted_from_the_rest_and_fixed_bases_stay() {
    let bases = random((3, 30), 4);
    let fixed = bases.slice(s![..2, ..]);
    let truth = random((80, 3), 3).dot(&bases);
    let weights = Array2::from_shape_fn(truth.dim(), |(row, column)| f64::from((row + column) % 5 > 0));
    let spoiled = &truth + 9.0 * (1.0 - &weights);
    for cost in COSTS {
        let mut params = params(1, cost);
        params.iterations = 1500;
        let nmf = params.fit_with_bases(spoiled.view(), Some(weights.view()), fixed).unwrap();
        assert_eq!(nmf.bases.slice(s![..2, ..]), fixed);
        assert!((nmf.model().unwrap() - &truth).abs().sum() < 0.03 * truth.sum(), "{cost:?}");
    }
}

#[test]
fn silence_is_finite_and_bad_data_is_refused() {
    let mut gapped = random((9, 5), 5).mapv(|value| value as f32 * 1e20);
    gapped.index_axis_mut(Axis(0), 2).fill(0.0);
    let silence = Array2::<f32>::zeros((4, 4));
    for cost in COSTS {
        let params = params(3, cost);
        assert_abs_diff_eq!(
            params.fit(silence.view(), None).unwrap().model().unwrap(),
            silence,
            epsilon = 1e-20
        );
        assert!(params.fit(gapped.t(), None).unwrap().model().unwrap().sum().is_finite());
        for bad in [-1.0, f32::NAN] {
            assert!(matches!(params.fit(array![[bad]].view(), None), Err(Error::Values(_))));
        }
        assert!(matches!(params.fit(gapped.view(), Some(gapped.t())), Err(Error::Shape { .. })));
    }
}
