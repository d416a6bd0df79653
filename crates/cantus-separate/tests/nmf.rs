//! NMF against its update rule and known factors.

use cantus_separate::{Cost, Error, NmfParams};
use ndarray::{Array2, Axis, array, s};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const COSTS: [Cost; 3] = [Cost::Euclidean, Cost::KullbackLeibler, Cost::ItakuraSaito];

fn random(shape: (usize, usize), seed: u64) -> Array2<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Array2::from_shape_fn(shape, |_| 0.01 + random.random::<f64>().powi(3))
}

#[test]
fn a_step_follows_the_textbook_rule() {
    let (data, weights) = (random((201, 19), 1), random((201, 19), 2));
    for (cost, beta) in COSTS.into_iter().zip([2.0, 1.0, 0.0]) {
        for weights in [None, Some(weights.view())] {
            let after = |iterations| {
                NmfParams { cost, iterations, momentum: 0.0, ..NmfParams::new(4) }
                    .fit(data.view(), weights)
                    .unwrap()
            };
            let (mut expected, exponent) = (after(3), if beta == 0.0 { 0.5 } else { 1.0 });
            let parts = |model: Array2<f64>| {
                [&data * model.powf(beta - 2.0), model.powf(beta - 1.0)]
                    .map(|part| weights.map_or(part.clone(), |weights| part * weights))
            };
            let [pull, push] = parts(expected.model().unwrap());
            let joint_pull = expected.activations.t().dot(&pull);
            expected.activations *=
                &(pull.dot(&expected.bases.t()) / push.dot(&expected.bases.t())).powf(exponent);
            let [pull, push] = parts(expected.model().unwrap());
            let pull = if beta == 1.0 && weights.is_none() {
                joint_pull
            } else {
                expected.activations.t().dot(&pull)
            };
            expected.bases *= &(pull / expected.activations.t().dot(&push)).powf(exponent);
            assert!(
                (after(4).model().unwrap() - expected.model().unwrap())
                    .iter()
                    .all(|error| error.abs() < 1e-6),
                "{cost:?}"
            );
        }
    }
}

#[test]
fn momentum_fits_better_in_as_many_updates() {
    for (seed, cost) in (0..9).zip(COSTS.into_iter().cycle()) {
        let data = random((150, 6), seed).dot(&random((6, 40), seed + 9));
        let error = |momentum| {
            let nmf = NmfParams { cost, momentum, seed, ..NmfParams::new(6) }.fit(data.view(), None).unwrap();
            (nmf.model().unwrap() - &data).abs().sum()
        };
        assert!(error(0.9) < 0.7 * error(0.0), "{cost:?}, {seed}: {} and {}", error(0.9), error(0.0));
    }
}

#[test]
fn ignored_bins_are_predicted_from_the_rest_and_fixed_bases_stay() {
    let (activations, bases) = (random((80, 3), 3), random((3, 30), 4));
    let truth = activations.dot(&bases);
    let weights = Array2::from_shape_fn(truth.dim(), |(row, column)| f64::from((row + column) % 5 > 0));
    let spoiled = &truth + 9.0 * (1.0 - &weights);
    for cost in COSTS {
        let params = NmfParams { cost, iterations: 1500, ..NmfParams::new(1) };
        let nmf =
            params.fit_with_bases(spoiled.view(), Some(weights.view()), bases.slice(s![..2, ..])).unwrap();
        assert_eq!(nmf.bases.slice(s![..2, ..]), bases.slice(s![..2, ..]));
        assert!((nmf.model().unwrap() - &truth).abs().sum() < 0.03 * truth.sum(), "{cost:?}");
    }
}

#[test]
fn silence_is_finite_and_bad_data_is_refused() {
    let mut gapped = random((9, 5), 5).mapv(|value| value as f32 * 1e20);
    gapped.index_axis_mut(Axis(0), 2).fill(0.0);
    for cost in COSTS {
        let params = NmfParams { cost, ..NmfParams::new(3) };
        assert!(
            params.fit(Array2::<f32>::zeros((4, 4)).view(), None).unwrap().model().unwrap().sum() < 1e-20
        );
        assert!(params.fit(gapped.t(), None).unwrap().model().unwrap().sum().is_finite());
        assert!(
            [-1.0, f32::NAN]
                .iter()
                .all(|&bad| matches!(params.fit(array![[bad]].view(), None), Err(Error::Invalid(_))))
        );
    }
}
