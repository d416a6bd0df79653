//! The recipes on a toy voice with two phones: a hum and a hiss. Every model is measured on mixes that it has not
//! heard.

use cantus::acoustic::{AcousticModel, NeuralModel, Spectra};
use cantus::separate::{PITCHES, Spectrogram, VoiceModel};
use cantus_lyrics::Phone;
use cantus_nn::Network;
use cantus_train::augment::{Backings, Studio, Track, Voices};
use cantus_train::neural::{self, Checkpoint, Schedule};
use cantus_train::take::{Label, Segment, Take, samples};
use cantus_train::{Error, Rng, gmm, lexicon};

fn phone(name: &str) -> Phone {
    Phone::from_name(name).unwrap()
}

fn toy_voice() -> Take {
    const LENGTH: usize = samples(0.15);
    let labelled = |name: &str, samples: Vec<f32>| {
        let segment = Segment { phone: Some(phone(name)), span: 0..LENGTH, starts_word: name == "S" };
        Take { samples, segments: vec![segment] }
    };
    let hum = |index: usize| (1..6).map(|harmonic| (index as f32 * 0.06 * harmonic as f32).sin()).sum();
    let rng = &mut Rng::new("toy", 0);
    let mut take = Take::default();
    for _ in 0..10 {
        take.append(0, labelled("S", (0..LENGTH).map(|_| rng.normal() * 0.5).collect()));
        take.append(0, labelled("AA", (0..LENGTH).map(hum).collect()));
    }
    take
}

fn studio(resung: f32) -> Studio {
    let frame = |index: usize| [(index as f32 * 0.02).sin(), (index as f32 * 0.03).sin()];
    let drone = Track::new(&(0..samples(12.0)).map(frame).collect::<Vec<_>>());
    let voices = vec![Voices { takes: vec![toy_voice()], weight: 1.0, resung }];
    let backings = vec![Backings { tracks: vec![drone.clone()], weight: 1.0 }];
    Studio::new(voices, backings, vec![drone]).unwrap()
}

/// The energy of some samples, and that of their differences, which is far higher in a hiss than in a hum.
#[derive(Debug, Default)]
struct Energy {
    whole: f32,
    of_differences: f32,
}

fn assert_labels_follow_the_sound(studio: &Studio) {
    let mut hum = Energy::default();
    let mut hiss = Energy::default();
    let mut rest = Energy::default();
    for index in 0..8 {
        let take = studio.sing(samples(5.0), &mut Rng::new("test", index)).unwrap();
        assert_eq!(take, studio.sing(samples(5.0), &mut Rng::new("test", index)).unwrap());
        let mix = studio.mix(&take, &mut Rng::new("mix", index));
        assert_eq!(mix.mid.len(), samples(5.0));
        assert!(cantus_math::all_finite(&mix.mid) && cantus_math::all_finite(&mix.side));
        for (&[sample, next], label) in take.samples.array_windows().zip(take.labels(1, |_| 3)) {
            let energy = match label {
                Label::Part(sung, 1) if sung == phone("S") => &mut hiss,
                Label::Part(_, 1) => &mut hum,
                Label::Rest => &mut rest,
                _ => continue,
            };
            energy.whole += sample * sample;
            energy.of_differences += (next - sample).powi(2);
        }
    }
    assert!(hum.of_differences < 0.3 * hum.whole, "{hum:?}");
    assert!(hiss.of_differences > hiss.whole, "{hiss:?}");
    assert!(rest.whole < 0.01 * hum.whole, "{rest:?} beside {hum:?}");
}

#[test]
fn labels_follow_the_sound_through_the_augmentation() {
    for resung in [0.0, 1.0] {
        let mut studio = studio(resung);
        assert_labels_follow_the_sound(&studio);
        studio.style.slow_share = 1.0;
        studio.style.choir_share = 1.0;
        studio.style.hall_share = 1.0;
        studio.style.buried_share = 1.0;
        studio.style.second_band_share = 1.0;
        assert_labels_follow_the_sound(&studio);
    }
}

#[test]
fn a_slow_style_has_longer_vowels() {
    for resung in [0.0, 1.0] {
        let mut studio = studio(resung);
        let [usual, slow] = [0.0, 1.0].map(|share| {
            studio.style.slow_share = share;
            let takes = (0..12).map(|index| studio.sing(samples(8.0), &mut Rng::new("test", index)).unwrap());
            let vowels = takes.flat_map(|take| take.segments).filter(|sung| sung.phone == Some(phone("AA")));
            let lengths: Vec<usize> = vowels.map(|vowel| vowel.span.len()).collect();
            lengths.iter().sum::<usize>() as f32 / lengths.len() as f32
        });
        assert!(slow > 1.5 * usual, "{slow} samples against {usual}");
    }
}

#[test]
fn a_studio_names_what_it_lacks() {
    let silent = Voices { takes: vec![Take::default()], weight: 1.0, resung: 0.0 };
    let error = Studio::new(vec![silent], Vec::new(), Vec::new()).unwrap_err();
    assert!(matches!(error, Error::NoMaterial("voices")), "{error}");
}

/// The last model that `train` hands to its checkpoint.
fn trained<Model>(train: impl FnOnce(Checkpoint<Model>) -> Result<(), Error>) -> Model {
    let mut last = None;
    train(&mut |model| {
        last = Some(model);
        Ok(())
    })
    .unwrap();
    last.unwrap()
}

/// Takes and their mixes from seeds that no training uses.
fn unheard(studio: &Studio) -> impl Iterator<Item = (Take, cantus::acoustic::MidSide)> {
    (0..6).map(|index| {
        let rng = &mut Rng::new("unheard", index);
        let take = studio.sing(samples(8.0), rng).unwrap();
        let mix = studio.mix(&take, rng);
        (take, mix)
    })
}

/// The mean of the shares of true and of false frames that are judged rightly. A constant answer scores 0.5.
fn balanced_accuracy(truths_and_answers: &[(bool, bool)]) -> f64 {
    let recall = |kind: bool| {
        let frames = truths_and_answers.iter().filter(|(truth, _)| *truth == kind);
        frames.clone().filter(|(_, answer)| *answer == kind).count() as f64 / frames.count() as f64
    };
    (recall(true) + recall(false)) / 2.0
}

/// How well the classes of the hum and of the hiss tell the two apart.
fn phone_accuracy(
    model: &AcousticModel,
    studio: &Studio,
    classes: fn(Phone) -> std::ops::Range<usize>,
) -> f64 {
    let mut outcomes = Vec::new();
    for (take, mix) in unheard(studio) {
        let scores = model.score(&mix).unwrap();
        for (row, label) in cantus_math::rows(&scores).zip(take.labels(model.hop(), |_| 3)) {
            if let Label::Part(sung, 1) = label {
                let [hum, hiss] = ["AA", "S"].map(|name| cantus_math::max(&row[classes(phone(name))]));
                outcomes.push((sung == phone("AA"), hum > hiss));
            }
        }
    }
    balanced_accuracy(&outcomes)
}

fn network_accuracy(model: &NeuralModel, studio: &Studio) -> f64 {
    phone_accuracy(&AcousticModel::from_network(model.clone()).unwrap(), studio, NeuralModel::classes)
}

fn detection_accuracy(network: &Network, studio: &Studio) -> f64 {
    let mut outcomes = Vec::new();
    for (take, mix) in unheard(studio) {
        let logits = network.run(Spectra::new().unwrap().compute(&mix).unwrap().view()).unwrap();
        for (&logit, label) in logits.iter().zip(take.labels(Spectra::HOP, |_| 2)) {
            outcomes.push((label != Label::Rest, logit > 0.0));
        }
    }
    balanced_accuracy(&outcomes)
}

/// How well "no pitch" tells the rests from the hum.
fn voicing_accuracy(model: &VoiceModel, studio: &Studio) -> f64 {
    let mut outcomes = Vec::new();
    for (take, mix) in unheard(studio) {
        let estimate = model.estimate(&mix, &Spectrogram::new(&mix).unwrap()).unwrap();
        for (&unvoiced, label) in
            estimate.pitches().column(PITCHES).iter().zip(take.labels(Spectra::HOP, |_| 3))
        {
            if label == Label::Rest || label == Label::Part(phone("AA"), 1) {
                outcomes.push((label != Label::Rest, unvoiced < 0.5));
            }
        }
    }
    balanced_accuracy(&outcomes)
}

#[track_caller]
fn assert_over(least: f64, accuracy: f64) {
    assert!(accuracy > least, "an accuracy of {accuracy:.3} is not over {least}");
}

#[test]
fn the_gmm_learns_the_toy_voice() {
    let studio = studio(0.5);
    let model = AcousticModel::from_mixtures(gmm::train_on_songs(&studio, 40, &|_| {}).unwrap()).unwrap();
    assert_over(0.94, phone_accuracy(&model, &studio, |phone| 3 * phone.index()..3 * (phone.index() + 1)));
}

#[test]
fn all_networks_learn_the_toy_voice() {
    let studio = studio(0.5);
    let quiet = &|_: &str| {};
    let frames = trained(|keep| neural::train_frames(&studio, None, Schedule::new(12, 0.05), keep, quiet));
    assert_over(0.98, network_accuracy(&frames, &studio));

    let schedule = Schedule::new(3, 0.01);
    let sequences =
        trained(|keep| neural::train_sequences(&studio, frames.clone(), 0.05, schedule, keep, quiet));
    assert_ne!(sequences, frames);
    assert_over(0.98, network_accuracy(&sequences, &studio));

    let untrained = neural::untrained_detector(frames.network.clone()).unwrap();
    let detector =
        trained(|keep| neural::train_detector(&studio, untrained, Schedule::new(8, 0.05), keep, quiet));
    assert_over(0.9, detection_accuracy(&detector, &studio));
    assert!(cantus::Detector::from_network(detector).is_ok());

    let voice =
        trained(|keep| neural::train_voice(&studio, frames.network, Schedule::new(8, 0.05), keep, quiet));
    assert_over(0.64, voicing_accuracy(&voice, &studio));
}

#[test]
fn letter_to_sound_learns_from_context() {
    let onsets = [("b", "B"), ("m", "M"), ("t", "T"), ("l", "L"), ("n", "N")];
    let rhymes = [
        ("ac", "AE K"),
        ("ace", "EY S"),
        ("ax", "AE K S"),
        ("at", "AE T"),
        ("ate", "EY T"),
        ("am", "AE M"),
        ("ame", "EY M"),
    ];
    let unseen = ["lace", "max"];
    let mut words = Vec::new();
    for (onset, onset_phones) in onsets {
        for (rhyme, rhyme_phones) in rhymes {
            words.push((
                format!("{onset}{rhyme}"),
                Phone::sequence(&format!("{onset_phones} {rhyme_phones}")),
            ));
        }
    }
    words.retain(|(word, _)| !unseen.contains(&word.as_str()));
    let entries: Vec<_> = words.iter().map(|(word, phones)| (word.as_str(), phones.clone())).collect();
    let model = lexicon::learn(&entries);
    assert_eq!(unseen.map(|word| model.pronounce(word)), ["L EY S", "M AE K S"].map(Phone::sequence));
}
