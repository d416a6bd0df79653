//! Features against their definitions, against other libraries, and between batch and stream.

use std::f64::consts::{PI, TAU};

use approx::assert_abs_diff_eq;
use cantus_features::*;
use cantus_math::Real;
use ndarray::{Array2, ArrayView1, Axis, array, s};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// A sweep over noise.
fn signal<T: Real>(length: u64) -> Vec<T> {
    (0..length)
        .map(|n| {
            T::of(0.3 * ((n * n) as f64 * 1e-4).sin() + ((n * n * 7919 % 1009) as f64 / 1009.0 - 0.5) * 0.1)
        })
        .collect()
}

/// Compares as many values as are expected.
#[track_caller]
fn assert_close<'a, T: Real>(
    ours: impl IntoIterator<Item = &'a T>,
    expected: impl IntoIterator<Item = f64>,
    tolerance: f64,
) {
    let expected: Vec<f64> = expected.into_iter().collect();
    let ours: Vec<f64> = ours.into_iter().take(expected.len()).map(|value| value.widen()).collect();
    assert_abs_diff_eq!(ours[..], expected[..], epsilon = tolerance);
}

/// The figures are those of librosa 0.11 and kaldi-native-fbank 1.23 for the same signal.
#[test]
fn presets_give_the_other_libraries_numbers() {
    let librosa = Mfcc::new(&MfccConfig::librosa(16_000)).unwrap().compute(&signal::<f32>(8000)).unwrap();
    assert_eq!(librosa.dim(), (16, 20));
    assert_close(librosa.row(0), [-120.268, 59.058, 57.320, 47.780, 40.035, 32.068], 0.01);
    assert_close(
        librosa.row(7),
        [
            -85.030, -8.029, -63.978, 10.565, 58.423, -5.524, -37.381, 17.493, 27.778, -18.726, -21.527,
            10.512, 7.545, -6.548, -2.787, -1.309, -3.646, 3.808, 4.856, -6.134,
        ],
        0.01,
    );
    let kaldi = Mfcc::new(&MfccConfig::kaldi(16_000)).unwrap().compute(&signal::<f32>(8000)).unwrap();
    assert_eq!(kaldi.dim(), (48, 13));
    assert_close(
        kaldi.row(20),
        [
            23.698, -33.176, -28.402, -14.811, 21.057, 5.268, -38.812, -25.046, 15.880, 1.683, -36.528,
            -21.792, 25.688,
        ],
        0.01,
    );
}

fn naive_bin(frame: &[f64], bin: usize, size: usize) -> Complex<f64> {
    frame
        .iter()
        .enumerate()
        .map(|(n, &x)| Complex::from_polar(x, -TAU * (bin * n) as f64 / size as f64))
        .sum()
}

/// Written from the formulas of the HTK Book, chapter 5.
#[test]
fn the_htk_preset_follows_its_definition() {
    let samples = signal::<f64>(1000);
    let raw: Vec<f64> = samples[160..560].iter().map(|x| x * 32768.0).collect();
    let hamming = |n: usize| 0.54 - 0.46 * (TAU * n as f64 / 399.0).cos();
    let frame: Vec<f64> = (0..400).map(|n| (raw[n] - 0.97 * raw[n.max(1) - 1]) * hamming(n)).collect();
    let mel = |hertz: f64| 2595.0 * (1.0 + hertz / 700.0).log10();
    let weight = |band: usize, bin: usize| {
        (1.0 - (mel(bin as f64 * 31.25) / mel(8000.0) * 21.0 - band as f64).abs()).max(0.0)
    };
    let bands: Vec<f64> = (1..=20)
        .map(|band| {
            (1..256).map(|bin| weight(band, bin) * naive_bin(&frame, bin, 512).norm()).sum::<f64>().ln()
        })
        .collect();
    let cepstrum = |i: f64| {
        0.1_f64.sqrt() * (0..20).map(|j| bands[j] * (PI * i / 20.0 * (j as f64 + 0.5)).cos()).sum::<f64>()
    };
    let expected =
        (1..=12).chain([0]).map(f64::from).map(|i| cepstrum(i) * (1.0 + 11.0 * (PI * i / 22.0).sin()));
    assert_close(
        Mfcc::new(&MfccConfig::htk(16_000)).unwrap().compute(&samples).unwrap().row(1),
        expected,
        1e-6,
    );
}

#[test]
fn the_stft_is_a_windowed_dft_and_inverts_exactly() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for _ in 0..40 {
        let fft_size = random.random_range(8..80);
        let window_length = random.random_range(6..=fft_size);
        let hop = random.random_range(1..window_length / 2);
        let config = StftConfig::new(fft_size, hop).with_window(Window::Hann, window_length);
        let samples = signal::<f64>(random.random_range(1..300));
        let mut stft = Stft::new(config).unwrap();
        let spectra = stft.forward(&samples).unwrap();
        let index = random.random_range(0..spectra.nrows());
        let window = Window::Hann.values::<f64>(window_length);
        let at = |values: &[f64], position: usize, offset: usize| {
            position.checked_sub(offset).and_then(|at| values.get(at).copied()).unwrap_or(0.0)
        };
        let frame: Vec<f64> = (0..fft_size)
            .map(|n| {
                at(&samples, index * config.hop + n, fft_size / 2)
                    * at(&window, n, (fft_size - window_length) / 2)
            })
            .collect();
        for bin in 0..config.bins() {
            let error = spectra[[index, bin]] - naive_bin(&frame, bin, fft_size);
            assert_abs_diff_eq!(error.norm(), 0.0, epsilon = 1e-10);
        }
        let again = stft.inverse(spectra.view(), samples.len()).unwrap();
        assert_eq!(again.len(), samples.len());
        assert_close(&again, samples, 1e-10);
    }
}

#[test]
fn streams_give_the_batch_frames() {
    let mut centred = MfccConfig::librosa(8000);
    centred.mel.compression = Compression::Log { floor: 1e-10 };
    let mut sparse = MfccConfig::htk(8000);
    sparse.mel.stft.hop = 700;
    for config in [centred, sparse, MfccConfig::kaldi(8000)] {
        for (length, block) in [(0, 1), (1, 1), (300, 7), (9000, 100), (9000, 4096)] {
            let samples = signal::<f64>(length);
            let mut plan = Mfcc::new(&config).unwrap();
            let whole = plan.compute(&samples).unwrap();
            let mut stream = plan.stream().unwrap();
            let mut out = Vec::new();
            for block in samples.chunks(block) {
                stream.push(block, &mut out).unwrap();
            }
            stream.finish(&mut out).unwrap();
            assert_eq!(out.len(), whole.len());
            assert_close(&whole, out, 1e-9);
        }
    }
    assert!(Mfcc::<f32>::new(&MfccConfig::librosa(8000)).unwrap().stream().is_err());
}

fn frames() -> Array2<f64> {
    Array2::from_shape_vec((50, 40), signal(2000)).unwrap()
}

fn assert_streams_alike(operation: impl Smooth + Clone) {
    let mut stream = operation.clone().stream(40).unwrap();
    let mut out = Vec::new();
    for values in cantus_math::flat(&frames()).chunks(70) {
        stream.push(values, &mut out).unwrap();
    }
    stream.finish(&mut out).unwrap();
    let whole = operation.apply(frames().view()).unwrap();
    assert_eq!(out.len(), whole.len());
    assert_close(&whole, out, 1e-9);
}

#[test]
fn deltas_are_slopes() {
    let parabola = Array2::from_shape_fn((20, 1), |(t, _)| (t * t) as f64);
    let result = Deltas::new(2, 2).unwrap().apply(parabola.view()).unwrap();
    assert_close(result.row(10), [100.0, 20.0, 2.0], 1e-9);
    assert_close(result.row(0), [0.0, 0.9], 1e-9);
    assert_streams_alike(Deltas::new(2, 3).unwrap());
}

#[test]
fn normalisation_uses_the_window_around_each_frame() {
    let frames = frames();
    let sliding = SlidingNorm::new(6, Moments::MeanAndVariance);
    let expected = |row: ArrayView1<f64>, window: ndarray::ArrayView2<f64>| {
        (&row - &window.mean_axis(Axis(0)).unwrap()) / window.std_axis(Axis(0), 0.0)
    };
    let result = sliding.apply(frames.view()).unwrap();
    for row in [0_usize, 20, 49] {
        assert_close(
            result.row(row),
            expected(frames.row(row), frames.slice(s![row.saturating_sub(6)..(row + 7).min(50), ..])),
            1e-8,
        );
    }
    let global = normalise(frames.view(), Moments::MeanAndVariance).unwrap();
    assert_close(global.row(3), expected(frames.row(3), frames.view()), 1e-8);
    assert_eq!(
        normalise(array![[5.0_f32], [5.0]].view(), Moments::MeanAndVariance).unwrap(),
        array![[0.0], [0.0]]
    );
    assert_streams_alike(sliding);
}

#[test]
fn strided_inputs_give_the_results_of_their_copies() {
    let stereo = Array2::from_shape_vec((1000, 2), signal::<f64>(2000)).unwrap();
    let right = stereo.column(1);
    let mut mfcc = Mfcc::new(&MfccConfig::kaldi(16_000)).unwrap();
    assert_eq!(mfcc.compute(right), mfcc.compute(&right.to_vec()));
    let mut stft = Stft::new(StftConfig::new(64, 16)).unwrap();
    assert_eq!(stft.forward(right), stft.forward(&right.to_vec()));
    let transposed = frames().reversed_axes();
    let deltas = Deltas::new(2, 2).unwrap();
    assert_eq!(deltas.apply(transposed.view()), deltas.apply(transposed.as_standard_layout().view()));
}

#[test]
fn silence_is_finite_and_nan_is_an_error() {
    for preset in [MfccConfig::librosa, MfccConfig::kaldi, MfccConfig::htk] {
        let mut plan = Mfcc::new(&preset(16_000)).unwrap();
        assert!(plan.compute(&[0.0_f32; 1000]).unwrap().iter().all(|value| value.is_finite()));
        for bad in [f32::NAN, f32::INFINITY, f32::MAX] {
            assert_eq!(plan.compute(&[bad; 1000]), Err(Error::NotFinite));
        }
        assert!(matches!(Mfcc::<f32>::new(&preset(0)), Err(Error::Config(_))));
    }
}
