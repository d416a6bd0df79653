//! The fast routines against their definitions.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use cantus_math::{
    Error, Real, add_product, cholesky, invert_lower, log_add, product, softmax, symmetric_eigen,
};
use ndarray::{Array2, ArrayView2, Axis, ShapeBuilder, array, s};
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

/// The same values in one of eight layouts: in row or column order, with each axis stored forwards or backwards.
fn in_layout(matrix: &Array2<f64>, layout: usize) -> Array2<f64> {
    let mut copy = Array2::zeros(matrix.dim().set_f(layout & 4 != 0));
    for axis in 0..2 {
        if layout & (1 << axis) != 0 {
            copy.invert_axis(Axis(axis));
        }
    }
    copy.assign(matrix);
    copy
}

#[test]
fn products_hold_for_any_size() {
    for (m, k, n) in [(1, 1, 1), (7, 33, 65), (70, 1, 3), (1, 300, 17), (0, 4, 2), (3, 0, 2), (64, 64, 1)] {
        let tall = random(2 * m, k, 1);
        let a = tall.slice(s![..;-2, ..]);
        let b = random(n, k, 2).reversed_axes();
        let expected = naive(a, b.view());
        assert_abs_diff_eq!(product(a, b.view()).unwrap(), expected, epsilon = 1e-12);
        let single = product(a.mapv(f32::of).view(), b.mapv(f32::of).view()).unwrap();
        assert_abs_diff_eq!(single.mapv(f64::from), expected, epsilon = 1e-4);
    }
    assert_eq!(product(random(2, 3, 0).view(), random(2, 3, 0).view()), Err(Error::Shape((2, 3), (2, 3))));
}

#[test]
fn products_hold_for_any_layout() {
    for (m, k, n) in [(19, 23, 37), (1, 9, 20), (20, 1, 9)] {
        let a = random(m, k, 1);
        let b = random(k, n, 2);
        let expected = naive(a.view(), b.view()) + 1.0;
        for layouts in 0..8 * 8 * 8 {
            let mut sum = in_layout(&Array2::ones((m, n)), layouts / 64);
            let left = in_layout(&a, layouts % 8);
            let right = in_layout(&b, layouts / 8 % 8);
            add_product(left.view(), right.view(), sum.view_mut()).unwrap();
            assert_abs_diff_eq!(sum, expected, epsilon = 1e-12);
        }
    }
}

#[test]
fn slices_hold_every_value_in_any_layout() {
    let matrix = array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    for layout in 0..8 {
        let mut copy = in_layout(&matrix, layout);
        assert_eq!(*cantus_math::flat(&copy), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        assert_eq!(cantus_math::rows(&copy).collect::<Vec<_>>(), [&[1.0, 2.0, 3.0][..], &[4.0, 5.0, 6.0]]);
        for row in cantus_math::rows_mut(&mut copy) {
            row[1] = 0.0;
        }
        assert_eq!(copy, array![[1.0, 0.0, 3.0], [4.0, 0.0, 6.0]]);
    }
}

#[test]
fn every_finite_half_float_survives_the_round_trip() {
    let finite = (0..=u16::MAX).filter(|bits| bits & 0x7c00 != 0x7c00);
    let bytes: Vec<u8> = finite.flat_map(u16::to_le_bytes).collect();
    assert_eq!(cantus_math::to_half_bytes(&cantus_math::from_half_bytes(&bytes)), bytes);
}

#[test]
fn vector_functions_match_the_scalar_ones() {
    for length in [0, 1, 15, 16, 17, 100] {
        let values: Vec<f32> = random(1, length, 1).iter().map(|&value| 20.0 * value as f32).collect();
        let squares: f32 = values.iter().map(|value| value * value).sum();
        assert_abs_diff_eq!(cantus_math::sum(&values), values.iter().sum(), epsilon = 1e-3);
        assert_relative_eq!(cantus_math::dot(&values, &values), squares, max_relative = 1e-6);
        assert_eq!(cantus_math::max(&values), values.iter().copied().fold(f32::NEG_INFINITY, f32::max));

        let exponentials: Vec<f32> = values.iter().map(|value| value.exp()).collect();
        let mut mapped = values.clone();
        f32::exp_in_place(&mut mapped);
        assert_relative_eq!(mapped[..], exponentials[..], epsilon = 0.0, max_relative = 1e-6);
        f32::ln_in_place(&mut mapped);
        assert_abs_diff_eq!(mapped[..], values[..], epsilon = 1e-5);
    }
}

#[test]
fn log_sums_survive_extremes() {
    let nothing = f64::NEG_INFINITY;
    assert_eq!([log_add(nothing, nothing), log_add(nothing, 2.0)], [nothing, 2.0]);
    let mut weights = [1000.0, 1000.0 + 3_f64.ln(), nothing];
    assert_abs_diff_eq!(softmax(&mut weights), 1000.0 + 4_f64.ln(), epsilon = 1e-9);
    assert_abs_diff_eq!(weights[..], [0.25, 0.75, 0.0], epsilon = 1e-9);
}

#[test]
fn the_cholesky_factor_rebuilds_its_matrix_and_inverts() {
    for size in [1, 2, 9, 39] {
        let root = random(size, size + 3, 7);
        let matrix = naive(root.view(), root.t());
        let lower = cholesky(matrix.view()).unwrap();
        assert_abs_diff_eq!(naive(lower.view(), lower.t()), matrix, epsilon = 1e-12);
        assert!(lower.indexed_iter().all(|((i, j), &value)| j <= i || value == 0.0));
        let inverse = invert_lower(lower.view()).unwrap();
        assert_abs_diff_eq!(naive(inverse.view(), lower.view()), Array2::eye(size), epsilon = 1e-12);
    }
}

#[track_caller]
fn assert_eigen_decomposes(matrix: &Array2<f64>) {
    let (values, vectors) = symmetric_eigen(matrix.view()).unwrap();
    let largest = matrix.fold(0.0, |largest, value| value.abs().max(largest));
    assert!(values.iter().is_sorted_by(|a, b| a >= b));
    assert_abs_diff_eq!(naive(vectors.t(), vectors.view()), Array2::eye(values.len()), epsilon = 1e-12);
    assert_abs_diff_eq!(naive((&vectors * &values).view(), vectors.t()), matrix, epsilon = 1e-12 * largest);
}

#[test]
fn eigenvectors_are_orthonormal_and_rebuild_their_matrix() {
    for size in [1, 2, 3, 9, 39, 120] {
        let square = random(size, size, 7);
        let indefinite = &square + &square.t();
        let thin = random(size, size.div_ceil(4), 8);
        let low_rank = naive(thin.view(), thin.t());
        let graded =
            Array2::from_shape_fn((size, size), |(i, j)| indefinite[[i, j]] * 0.1_f64.powi((i + j) as i32));
        let repeated_values = Array2::ones((size, size)) + Array2::<f64>::eye(size);
        for matrix in [indefinite, low_rank, graded, repeated_values, Array2::eye(size)] {
            for factor in [0.0, 1e-200, 1.0, 1e200] {
                assert_eigen_decomposes(&(&matrix * factor));
            }
        }
    }
}

/// The second difference of `n` points has the eigenvalues `2 + 2 cos(π k / (n + 1))`.
#[test]
fn eigenvalues_match_a_closed_form() {
    let matrix = Array2::from_shape_fn((30, 30), |(i, j)| match i.abs_diff(j) {
        0 => 2.0,
        1 => -1.0,
        _ => 0.0,
    });
    let expected = (1..=30).map(|k| 2.0 + 2.0 * (std::f64::consts::PI * f64::from(k) / 31.0).cos());
    let (values, _) = symmetric_eigen(matrix.view()).unwrap();
    assert_abs_diff_eq!(values, ndarray::Array1::from_iter(expected), epsilon = 1e-13);
}

#[test]
fn bad_matrices_are_errors() {
    assert_eq!(cholesky(array![[1.0, 2.0], [2.0, 1.0]].view()), Err(Error::NotPositiveDefinite));
    assert_eq!(invert_lower(array![[1.0, 0.0], [2.0, 0.0]].view()), Err(Error::Singular));
    assert_eq!(symmetric_eigen(array![[f32::NAN]].view()), Err(Error::NotFinite));
    assert_eq!(cholesky(Array2::<f32>::zeros((0, 0)).view()), Err(Error::NotSquare(0, 0)));
}
