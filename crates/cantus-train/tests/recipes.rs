//! The recipes on a toy voice with two phones: a hum and a hiss.

use std::cell::RefCell;

use cantus::acoustic::{AcousticModel, NeuralModel};
use cantus_lyrics::Phone;
use cantus_train::augment::{Backings, Studio, Track, Voices};
use cantus_train::neural::{self, Schedule};
use cantus_train::take::{Label, Segment, Take, samples};
use cantus_train::{Dice, gmm, lexicon};

fn phone(name: &str) -> Phone {
    Phone::from_name(name).unwrap()
}

fn studio(resung: f32) -> Studio {
    let (dice, mut take) = (&mut Dice::new("toy", 0), Take::default());
    for name in ["S", "AA"].repeat(10) {
        let hum = |at: usize| (1..6).map(|harmonic| (at as f32 * 0.06 * harmonic as f32).sin()).sum();
        let sound =
            (0..samples(0.15)).map(|at| if name == "AA" { hum(at) } else { dice.normal() * 0.5 }).collect();
        let segment = Segment { phone: Some(phone(name)), span: 0..samples(0.15), starts_word: name == "S" };
        take.append(0, Take { samples: sound, segments: vec![segment] });
    }
    let drone = Track::new(
        &(0..samples(12.0))
            .map(|at| [(at as f32 * 0.02).sin(), (at as f32 * 0.03).sin()])
            .collect::<Vec<_>>(),
    );
    let backings = vec![Backings { tracks: vec![drone.clone()], weight: 1.0 }];
    Studio::new(vec![Voices { takes: vec![take], weight: 1.0, resung }], backings, vec![drone]).unwrap()
}

#[test]
fn labels_follow_the_sound_through_the_augmentation() {
    for resung in [0.0, 1.0] {
        let studio = studio(resung);
        // For the hum, the hiss and the rests: the energy, and that of the differences between samples.
        let mut sums = [[0.0_f32; 2]; 3];
        for index in 0..8 {
            let take = studio.sing(samples(5.0), &mut Dice::new("test", index)).unwrap();
            assert_eq!(take, studio.sing(samples(5.0), &mut Dice::new("test", index)).unwrap());
            let mix = studio.mix(&take, &mut Dice::new("mix", index));
            assert!(
                mix.mid.len() == samples(5.0)
                    && cantus_math::all_finite(&mix.mid)
                    && cantus_math::all_finite(&mix.side)
            );
            for (&[a, b], label) in take.samples.array_windows().zip(take.labels(1, |_| 3)) {
                let kind = match label {
                    Label::Part(sung, 1) => usize::from(sung == phone("S")),
                    Label::Rest => 2,
                    _ => continue,
                };
                sums[kind] = [sums[kind][0] + a * a, sums[kind][1] + (a - b).powi(2)];
            }
        }
        let [hum, hiss, rest] = sums;
        assert!(hum[1] < 0.3 * hum[0] && hiss[1] > hiss[0] && rest[0] < 0.01 * hum[0], "{sums:?}");
    }
}

/// The share of the hum's frames in a new mix whose best class is one of `classes`.
fn share_heard(model: &AcousticModel, studio: &Studio, classes: std::ops::Range<usize>) -> f64 {
    let mut outcomes = Vec::new();
    for index in 0..4 {
        let dice = &mut Dice::new("unseen", index);
        let take = studio.sing(samples(8.0), dice).unwrap();
        let scores = model.score(&studio.mix(&take, dice)).unwrap();
        let frames = scores.rows().into_iter().zip(take.labels(model.hop(), |_| 3));
        let hums =
            frames.filter(|(_, label)| *label == Label::Part(phone("AA"), 1)).map(|(row, _)| row.to_vec());
        outcomes.extend(hums.map(|row| {
            cantus_math::max(&row[classes.clone()])
                >= cantus_math::max(&row[NeuralModel::classes(phone("S")).start..])
        }));
    }
    outcomes.iter().filter(|&&right| right).count() as f64 / outcomes.len() as f64
}

#[test]
fn all_models_learn_the_toy_voice() {
    let studio = studio(0.5);
    let mixtures = AcousticModel::from_mixtures(gmm::train_on_songs(&studio, 40, &|_| {}).unwrap()).unwrap();
    assert!(share_heard(&mixtures, &studio, 0..3) > 0.7);

    let trained = RefCell::new(None);
    let keep = |model| {
        trained.replace(Some(model));
        Ok(())
    };
    neural::train_phones(&studio, None, Schedule { steps: 12, rate: 0.05 }, &keep, &|_| {}).unwrap();
    let network = AcousticModel::from_network(trained.take().unwrap()).unwrap();
    assert!(share_heard(&network, &studio, 0..3) > 0.7);

    let start = network.clone().into_network().unwrap();
    neural::train_sequences(&studio, start.clone(), Schedule { steps: 3, rate: 0.01 }, &keep, &|_| {})
        .unwrap();
    assert!(share_heard(&AcousticModel::from_network(trained.take().unwrap()).unwrap(), &studio, 0..3) > 0.7);

    let line = std::sync::Mutex::new(String::new());
    let is_detector = |network| Ok(cantus::Detector::from_network(network).map(drop)?);
    let report = |text: &str| *line.lock().unwrap() = text.into();
    neural::train_detector(&studio, start.network, Schedule { steps: 2, rate: 0.01 }, &is_detector, &report)
        .unwrap();
    assert!(line.lock().unwrap().starts_with("step 2 of 2"));

    let trained = RefCell::new(None);
    let keep = |model| {
        trained.replace(Some(model));
        Ok(())
    };
    neural::train_voice(
        &studio,
        network.into_network().unwrap().network,
        Schedule { steps: 8, rate: 0.05 },
        &keep,
        &|_| {},
    )
    .unwrap();
    let (model, dice) = (trained.take().unwrap(), &mut Dice::new("unseen", 0));
    let [_, band] = studio.stems(&studio.sing(samples(4.0), dice).unwrap(), dice);
    assert!(
        model
            .hear(&band, &cantus::separate::Spectrogram::new(&band).unwrap())
            .unwrap()
            .pitches()
            .column(cantus::separate::PITCHES)
            .mean()
            .unwrap()
            > 0.1
    );
}

#[test]
fn letter_to_sound_learns_from_context() {
    let mut words = Vec::new();
    for (first, first_sound) in [("b", "B"), ("m", "M"), ("t", "T"), ("l", "L"), ("n", "N")] {
        for (rest, sounds) in [
            ("ac", "AE K"),
            ("ace", "EY S"),
            ("ax", "AE K S"),
            ("at", "AE T"),
            ("ate", "EY T"),
            ("am", "AE M"),
            ("ame", "EY M"),
        ] {
            words.push((format!("{first}{rest}"), Phone::sequence(&format!("{first_sound} {sounds}"))));
        }
    }
    let unseen = ["lace", "max"];
    let known: Vec<_> = words
        .iter()
        .filter(|(word, _)| !unseen.contains(&word.as_str()))
        .map(|(word, phones)| (word.as_str(), phones.clone()))
        .collect();
    let model = lexicon::learn(&known);
    assert_eq!(unseen.map(|word| model.pronounce(word)), ["L EY S", "M AE K S"].map(Phone::sequence));
}
