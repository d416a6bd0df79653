//! Detectors and singers on a caller's own features, and languages from a caller's own scores.
#![cfg(feature = "default")]

use cantus::acoustic::AcousticModel;
use cantus::detect::{DetectorParams, Segment, Segments};
use cantus::language::LanguageIdentifier;
use cantus::lyrics::Phone;
use cantus::ndarray::Array2;
use cantus::singer::{Singers, SingersParams, Timbre, TimbreExtractor};
use cantus::{Audio, Detector, Error, Heard, Language, Listener, Lyrics, Stored, TrainingError};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Three dimensions of uniform noise, around a centre that may change from row to row.
fn features(rows: usize, seed: u64, centre: impl Fn(usize) -> f32) -> Array2<f32> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    Array2::from_shape_fn((rows, 3), |(row, _)| centre(row) + rng.random_range(-1.0..1.0))
}

fn voice(centre: f32, seed: u64) -> Timbre {
    Timbre::from_features(features(400, seed, |_| centre), 0.02).unwrap()
}

fn silence() -> Audio {
    Audio::new(vec![0.0; 16_000], 1, 16_000).unwrap()
}

#[test]
fn a_detector_learns_own_features_and_refuses_audio() {
    let training = features(400, 1, |row| if row < 200 { 0.0 } else { 2.0 });
    let sung = Segments(vec![Segment { start: 10.0, end: 20.0, vocal: true }]);
    let detector = DetectorParams::paper().fit_features(&[(training.view(), sung)], 0.05).unwrap();
    let detector = Detector::from_bytes(&detector.to_bytes().unwrap()).unwrap();

    let test = features(100, 2, |row| if (20..50).contains(&row) { 2.0 } else { 0.0 });
    let labels = detector.detect_features(test.view()).unwrap().to_labels();
    assert_eq!(labels, "0.000\t1.000\tinstrumental\n1.000\t2.500\tvocal\n2.500\t5.000\tinstrumental\n");
    assert_eq!(detector.detect_features(Array2::zeros((0, 3)).view()).unwrap(), Segments::default());
    assert!(matches!(detector.detect(&silence()), Err(Error::Training(TrainingError::NeedsFeatures))));
    let shipped = Detector::new().unwrap().detect_features(test.view());
    assert!(matches!(shipped, Err(Error::Training(TrainingError::NeedsAudio))));
}

#[test]
fn every_singer_model_learns_own_features_and_refuses_strangers() {
    for classifier in [None, Some("knn"), Some("svm"), Some("lda"), Some("kl-song")] {
        let mut params = SingersParams::default();
        params.classifier = classifier.map(|name| name.parse().unwrap());
        let singers = params.fit(&[(&voice(0.0, 1), "Ann"), (&voice(1.0, 2), "Bo")]).unwrap();
        let singers = Singers::from_bytes(&singers.to_bytes().unwrap()).unwrap();
        for (centre, expected) in [(0.0, "Ann"), (1.0, "Bo"), (2.0, "unknown")] {
            assert_eq!(singers.identify(&voice(centre, 3)).unwrap().label(), expected, "{classifier:?}");
        }
        let extracted = TimbreExtractor::new().unwrap().timbre(&silence(), singers.preparation()).unwrap();
        assert!(matches!(singers.identify(&extracted), Err(Error::Training(TrainingError::NeedsFeatures))));
    }
}

#[test]
fn a_failed_addition_changes_nothing() {
    let mut singers =
        SingersParams::default().fit(&[(&voice(0.0, 1), "Ann"), (&voice(1.0, 2), "Bo")]).unwrap();
    let before = singers.clone();
    assert!(singers.add(&[(&voice(2.0, 3), "Cy"), (&voice(f32::NAN, 4), "Di")]).is_err());
    assert_eq!(singers, before);
}

/// The scores of a model that hears each phone clearly for a tenth of a second.
fn heard(phones: &str) -> Heard {
    let labels: Vec<&str> = Phone::all().map(Phone::name).chain(["rest"]).collect();
    let spoken: Vec<&str> = phones.split_whitespace().collect();
    let logits = Array2::from_shape_fn((5 * spoken.len(), labels.len()), |(frame, class)| {
        if labels[class] == spoken[frame / 5] { 9.0 } else { 0.0 }
    });
    Heard::from_scores(logits.view(), 0.02, &labels, Phone::COUNT).unwrap()
}

#[test]
fn own_scores_of_phones_tell_the_language_or_that_it_is_unknown() {
    let identifier = LanguageIdentifier::new().unwrap();
    for (language, text) in [
        (Language::English, "the river runs beneath the bridge and nobody is watching"),
        (Language::Spanish, "la luna baila sobre el río y canta con la voz del mar"),
        (Language::French, "nous marchons toujours ensemble dans les rues de la ville"),
        (Language::German, "ich gehe durch den dunklen Wald und singe noch ein Lied"),
    ] {
        let phones = Lyrics::parse(text).unwrap().to_phones(&cantus::pronouncer(language).unwrap()).unwrap();
        assert_eq!(identifier.identify_heard(&heard(&phones)).unwrap().label(), language.code());
    }
    let no_language = "NG UH ZH OY HH TH UH NG CH OY JH DH AW ZH HH ".repeat(4);
    assert_eq!(identifier.identify_heard(&heard(&no_language)).unwrap().label(), "unknown");
}

#[test]
fn another_networks_scores_are_refused() {
    let other = AcousticModel::load("tests/stored/network.1.acoustic").unwrap();
    let heard = Listener::from(other).listen(&silence()).unwrap();
    let refusal = LanguageIdentifier::new().unwrap().identify_heard(&heard);
    assert!(matches!(refusal, Err(Error::Training(TrainingError::UnsuitableScores { .. }))));
}

#[test]
fn unsuitable_scores_are_refused() {
    let letters = Heard::from_scores(Array2::zeros((9, 6)).view(), 0.02, &["-", "a", "e", "i", "o", "u"], 0);
    let mixtures = Listener::from(AcousticModel::gmm().unwrap()).listen(&silence());
    let identifier = LanguageIdentifier::new().unwrap();
    for heard in [letters, mixtures] {
        let refusal = identifier.identify_heard(&heard.unwrap());
        assert!(matches!(refusal, Err(Error::Training(TrainingError::UnsuitableScores { .. }))));
    }
}
