//! Empty, tiny, silent, huge and non-finite input gives a finite result or an error, and never a panic.
#![cfg(feature = "default")]

use std::fmt::Debug;
use std::sync::LazyLock;

use cantus::acoustic::{AcousticModel, Cepstra, MidSide, Spectra};
use cantus::classify::{self, ChainParams, Fit, GmmParams, KMeansParams, Predict, Step};
use cantus::features::*;
use cantus::hmm::{
    self, Adaptation, AdaptationData, Classes, Entry, Hmm, LexiconTree, PhoneModels, Spotter, Unit,
};
use cantus::ndarray::{Array2, s};
use cantus::separate::{Mask, Melody, NmfParams, Spectrogram};
use cantus::{Aligner, Audio, Detector, Heard, Language, Lyrics, Method, Separator, Transcriber, eval, math};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[track_caller]
fn sound<T: Debug, E>(result: Result<T, E>) -> Option<T> {
    let text = result.as_ref().map(|value| format!("{value:#?}")).unwrap_or_default();
    assert!(
        !text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "NaN" || word == "inf"),
        "{text:.400}"
    );
    result.ok()
}

/// A tone, silence, a constant or a huge or tiny tone, sometimes with one terrible value.
fn values(count: usize) -> impl Strategy<Value = Vec<f32>> {
    let level = prop::sample::select(vec![
        (0.5, 0.0),
        (0.5, 0.5),
        (0.0, 0.0),
        (0.0, 1.0),
        (1e-42, 0.0),
        (1e8, 1e8),
        (1e19, 0.0),
        (3e38, 0.0),
    ]);
    let flaw = prop::option::weighted(
        0.3,
        prop::sample::select(vec![f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX]),
    );
    (level, flaw, 0..=count).prop_map(move |((height, offset), flaw, place)| {
        (0..count)
            .map(|n| {
                flaw.filter(|_| n == place).unwrap_or(offset + height * ((n * n / 50 + n) as f32 * 0.3).sin())
            })
            .collect()
    })
}

fn signal() -> impl Strategy<Value = Vec<f32>> {
    prop::sample::select(vec![0, 1, 2, 319, 320, 4001, 8000]).prop_flat_map(values)
}

fn matrix() -> impl Strategy<Value = Array2<f32>> {
    let shapes = (prop::sample::select(vec![0, 1, 2, 7, 120]), prop::sample::select(vec![0, 1, 3, 3, 3]));
    shapes.prop_flat_map(|shape| {
        values(shape.0 * shape.1).prop_map(move |all| Array2::from_shape_vec(shape, all).unwrap())
    })
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

struct Flat;

impl hmm::LanguageModel for Flat {
    fn start(&self) -> u32 {
        0
    }
    fn advance(&self, _: u32, _: u32) -> (f32, u32) {
        (-1.0, 0)
    }
    fn look_ahead(&self, _: u32) -> f32 {
        -1.0
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn signals(signal in signal(), other in signal()) {
        sound(Stft::new(StftConfig::new(256, 64))?.forward(&signal));
        for config in [MfccConfig::librosa(16_000), MfccConfig::kaldi(16_000), MfccConfig::htk(16_000)] {
            sound(Mfcc::new(&config)?.compute(&signal));
        }
        let all = [Descriptor::Autocorrelation(3), Descriptor::Centroid, Descriptor::RollOff(0.9), Descriptor::Flux, Descriptor::Hpcp(24), Descriptor::LpcCepstra(8)];
        sound(Descriptors::new(16_000, StftConfig::new(256, 128), &all)?.compute(&signal));
        sound(Pyin::new(&YinConfig::singing(16_000))?.track(&signal));
        sound(Cepstra::new()?.compute(&signal));
        sound(Audio::new(signal.clone(), 1, 8000).and_then(|audio| audio.resampled(11_025)));
        let pair = MidSide { mid: signal.clone(), side: other.clone() };
        sound(Spectra::new()?.compute(&pair));
        sound(cantus::separate::azimuth(&signal, &other, 16_000));
        if let Some((spectrogram, Some(melody))) = sound(Spectrogram::new(&pair)).map(|own| (own.clone(), sound(Melody::track(&own, None)))) {
            sound(cantus::separate::sinusoidal(&other, 16_000, &melody));
            sound(Mask::by_nmf(&spectrogram, &melody).and_then(|mask| mask.apply(&other, 16_000)));
        }
        let [a, b] = [&signal, &other].map(|own| own.iter().take(400).map(|&value| f64::from(value)).collect::<Vec<_>>());
        sound(eval::onset_errors(&a, &b));
        sound(eval::melody_scores(&a.iter().copied().zip(b.clone()).collect::<Vec<_>>(), &(0..9).map(f64::from).zip(a.clone()).collect::<Vec<_>>()));
        // A perfect or a silent estimate is infinitely good or bad.
        prop_assert!([eval::sdr(&a, &b), eval::si_sdr(&a, &b)].into_iter().flatten().all(|decibels| !decibels.is_nan()));
    }

    #[test]
    fn matrices(frames in matrix(), other in matrix(), classes in 1..4_usize) {
        let frames = frames.slice(s![..;-1, ..]);
        let other = other.view();
        let labels: Vec<usize> = (0..frames.nrows()).map(|row| row % classes).collect();
        sound(math::cholesky(frames));
        sound(math::symmetric_eigen(frames));
        sound(Deltas::new(2, 2)?.apply(frames));
        sound(normalise(frames, Moments::MeanAndVariance));
        sound(Texture { length: 4, hop: 2 }.apply(frames));
        sound(onset_strength(frames).map(|strengths| onsets(&strengths, 3, 0.0)));
        sound(classify::median_smoothed(frames, 2));
        sound(NmfParams::new(2).fit(frames, None));
        sound(KMeansParams::new(3).fit(frames).and_then(|model| model.predict(other)));
        for covariance in [classify::Covariance::Diagonal, classify::Covariance::Full] {
            let mut params = GmmParams::new(2);
            params.covariance = covariance;
            let fitted = params.fit(frames);
            sound(fitted.and_then(|model| model.adapted(other, 4.0)?.log_likelihoods(other)));
        }
        for step in [Step::Standardise, Step::BoxCox, Step::Irmfsp(2), Step::Pca(2), Step::Lda(2)] {
            sound(step.fit(frames, &labels).and_then(|transform| transform.apply(other)));
        }
        for name in classify::Method::NAMES {
            if let Ok(chain) = (ChainParams { steps: Vec::new(), method: name.parse()? }).fit(frames, &labels) {
                sound(chain.probabilities(other));
                sound(chain.joint_scores(other));
            }
        }
        let hmm = Hmm::from_sequences(3, [&labels[..]])?;
        let units = [Unit::chain([0, 1], 0.5), Unit::free(2)];
        sound(hmm.viterbi(&frames));
        sound(hmm.forward_backward(&frames));
        sound(Spotter::new([[0], [1]], &units, 2)?.find(&frames, 1.0));
        let tree = LexiconTree::new(&[0, 1].map(|unit| Entry { word: Some(unit as u32), units: vec![unit], weight: 0.0 }), &units, &Flat)?;
        sound(tree.decode(&frames, &Flat, hmm::Beam::default()).map(|lattice| (lattice.best(3, 1.0, None), lattice.arcs(1.0))));
        let mut data = AdaptationData::default();
        let adapted = PhoneModels::flat_start(1, frames).and_then(|models| {
            data.add_labelled(&models, other, &vec![Some(0); other.nrows()])?;
            let pass = Adaptation::Mllr { constrained: classes == 1, classes: Classes::tree(&models, 2)?, shape: hmm::Shape::Full };
            models.adapted(&data, &pass)?.scorer()?.log_likelihoods(other)
        });
        sound(adapted);
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn pipelines(samples in signal(), channels in 1..3_usize, rate in prop::sample::select(vec![8000, 16_000, 44_100])) {
        use cantus::language::{LanguageIdentifier, LanguagesParams, Example};
        use cantus::singer::{SingersParams, TimbreExtractor};
        static SHIPPED: LazyLock<(Aligner, Detector, TimbreExtractor, LanguageIdentifier, Transcriber, cantus::search::Searcher)> = LazyLock::new(|| {
            let phones = Transcriber::of_phones(AcousticModel::gmm().unwrap(), cantus::phone_model(Language::English).unwrap()).unwrap();
            let searcher = cantus::search::Searcher::new().unwrap();
            (Aligner::new(Language::English).unwrap(), Detector::new().unwrap(), TimbreExtractor::new().unwrap(), LanguageIdentifier::new().unwrap(), phones, searcher)
        });
        let (aligner, detector, extractor, identifier, phones, searcher) = &*SHIPPED;
        let labels: Vec<_> = cantus::lyrics::Phone::all().map(|phone| phone.name()).chain(["-"]).collect();
        let scores = Array2::from_shape_fn((samples.len() / 40, 40), |(row, column)| samples[40 * row + column]);
        sound(Heard::from_scores(scores.view(), 0.02, &labels, 39).and_then(|heard| phones.transcribe_heard(&heard)));
        let Ok(audio) = Audio::new(samples, channels, rate) else { return Ok(()) };
        sound(aligner.align(&audio, &Lyrics::parse("la")?));
        sound(detector.detect(&audio));
        for (_, method) in Method::ALL {
            sound(Separator::new(method)?.separate(&audio));
        }
        sound(cantus::solo_melody(&audio));
        for params in [SingersParams::default(), SingersParams::paper()] {
            sound(extractor.timbre(&audio, params.preparation).and_then(|timbre| params.fit(&[(&timbre, "a"), (&timbre, "b")])));
        }
        sound(identifier.identify(&audio));
        sound(identifier.train(&LanguagesParams::paper(), &["a", "b"].map(|label| (Example::Recording((&audio).into()), label))));
        sound(cantus::detect::DetectorParams::paper().fit(&[((&audio).into(), Default::default())]));
        sound(phones.transcribe(&audio));
        sound(searcher.query(&Default::default(), &audio));
        let sung = cantus::adapt::Sung::decoded(&audio, phones);
        sound(sung.and_then(|sung| cantus::adapt::AdaptationParams::default().fit(&AcousticModel::gmm()?, &[&sung]).map(drop)));
    }
}
