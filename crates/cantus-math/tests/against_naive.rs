//! The fast routines against their definitions.

use cantus_math::{
    Error, Real, add_product, cholesky, invert_lower, log_add, product, softmax, symmetric_eigen,
};
use ndarray::{Array2, ArrayView2, array, s};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

fn random(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Array2::from_shape_fn((rows, columns), |_| random.random_range(-1.0..1.0))
}

fn naive(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((a.nrows(), b.ncols()), |(i, j)| {
        (0..a.ncols()).map(|k| a[[i, k]] * b[[k, j]]).sum()
    })
}

fn distance(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    assert_eq!(a.dim(), b.dim());
    (a - b).iter().map(|difference| difference.abs()).sum::<f64>() / a.len().max(1) as f64
}

#[test]
fn products_hold_for_any_size_and_stride() {
    for (seed, (m, k, n)) in
        (0..).zip([(1, 1, 1), (7, 33, 65), (70, 1, 3), (1, 300, 17), (0, 4, 2), (3, 0, 2), (64, 64, 1)])
    {
        let (a, b) = (random(2 * m, k, seed), random(n, k, seed + 100));
        let (a, b) = (a.slice(s![..;-2, ..]), b.t());
        let expected = naive(a, b);
        assert!(distance(&product(a, b).unwrap(), &expected) < 1e-12);
        let single = product(a.mapv(f32::of).view(), b.mapv(f32::of).view()).unwrap();
        assert!(distance(&single.mapv(f64::from), &expected) < 1e-5);
        let mut sum = Array2::ones((n, m));
        add_product(a, b, sum.slice_mut(s![..;-1, ..]).reversed_axes()).unwrap();
        assert!(distance(&sum.slice(s![..;-1, ..]).t().to_owned(), &(expected + 1.0)) < 1e-12);
    }
    assert_eq!(product(random(2, 3, 0).view(), random(2, 3, 0).view()), Err(Error::Shape((2, 3), (2, 3))));
}

#[test]
fn vector_functions_match_the_scalar_ones() {
    for length in [0, 1, 15, 16, 17, 100] {
        let values: Vec<f32> = random(1, length, 1).iter().map(|&value| 20.0 * value as f32).collect();
        assert!((cantus_math::sum(&values) - values.iter().sum::<f32>()).abs() < 1e-3);
        assert!(
            (cantus_math::dot(&values, &values) - values.iter().map(|x| x * x).sum::<f32>()).abs() < 0.05
        );
        assert_eq!(cantus_math::max(&values), values.iter().copied().fold(f32::NEG_INFINITY, f32::max));
        let mut mapped = values.clone();
        f32::exp_in_place(&mut mapped);
        assert!(mapped.iter().zip(&values).all(|(fast, x)| (fast / x.exp() - 1.0).abs() < 1e-6));
        f32::ln_in_place(&mut mapped);
        assert!(mapped.iter().zip(&values).all(|(back, x)| (back - x).abs() < 1e-5));
    }
}

#[test]
fn log_sums_survive_extremes() {
    let nothing = f64::NEG_INFINITY;
    assert_eq!([log_add(nothing, nothing), log_add(nothing, 2.0)], [nothing, 2.0]);
    let mut weights = [1000.0, 1000.0 + 3_f64.ln(), nothing];
    assert!((softmax(&mut weights) - 1000.0 - 4_f64.ln()).abs() < 1e-9);
    assert!((weights[1] - 0.75).abs() < 1e-9 && weights[2] == 0.0);
}

#[test]
fn decompositions_rebuild_their_matrix() {
    for size in [1, 2, 9, 39] {
        let root = random(size, size + 3, 7);
        let matrix = naive(root.view(), root.t());
        let lower = cholesky(matrix.view()).unwrap();
        assert!(distance(&naive(lower.view(), lower.t()), &matrix) < 1e-10);
        assert!(lower.indexed_iter().all(|((i, j), &value)| j <= i || value == 0.0));
        assert!(
            distance(&naive(invert_lower(lower.view()).unwrap().view(), lower.view()), &Array2::eye(size))
                < 1e-10
        );
        let (values, vectors) = symmetric_eigen(matrix.view()).unwrap();
        assert!(values.to_vec().is_sorted_by(|a, b| a >= b));
        assert!(distance(&naive((&vectors * &values).view(), vectors.t()), &matrix) < 1e-10);
    }
}

#[test]
fn bad_matrices_are_errors() {
    assert!(matches!(cholesky(array![[1.0, 2.0], [2.0, 1.0]].view()), Err(Error::Decomposition(_))));
    assert!(matches!(invert_lower(array![[1.0, 0.0], [2.0, 0.0]].view()), Err(Error::Decomposition(_))));
    assert_eq!(symmetric_eigen(array![[f32::NAN]].view()), Err(Error::NotFinite));
    assert!(matches!(cholesky(Array2::<f32>::zeros((0, 0)).view()), Err(Error::Shape(..))));
}
