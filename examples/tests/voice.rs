//! Melody and separation with the shipped model, on the demo song.

use cantus::math::dot;
use cantus::{Audio, Error, Method, Separator};

fn song() -> Audio {
    cantus::audio::read("demo/song.mp3").unwrap()
}

fn energy(audio: &Audio, seconds: std::ops::Range<f64>) -> f32 {
    let [start, end] =
        [seconds.start, seconds.end].map(|time| (time * f64::from(audio.rate())) as usize * audio.channels());
    dot(&audio.samples()[start..end], &audio.samples()[start..end])
}

#[test]
fn the_melody_is_the_tune_and_not_the_piano() {
    let melody = Separator::new(Method::default()).unwrap().melody(&song()).unwrap();
    let keys = [8.0, 8.5, 9.0, 9.5, 10.0, 10.5, 11.2]
        .map(|time| melody.median_midi(time + 0.1..time + 0.4).map(|midi| midi.round()));
    assert_eq!(keys, [53.0, 53.0, 52.0, 52.0, 50.0, 50.0, 48.0].map(Some));
    assert!(
        melody.notes()[0].start > 3.9 && melody.pitches.len() == (song().seconds() * 50.0).ceil() as usize
    );
}

#[test]
fn stems_add_up_stay_in_range_and_leave_the_intro_to_the_band() {
    let song = song();
    let loud = Audio::new(
        song.samples().iter().map(|sample| (6.0 * sample).clamp(-1.0, 1.0)).collect(),
        2,
        song.rate(),
    )
    .unwrap();
    for (name, method) in Method::ALL {
        let separator = Separator::new(method).unwrap();
        let stems = separator.separate(&loud).unwrap();
        assert_eq!([stems.voice.frames(), stems.accompaniment.frames()], [loud.frames(); 2]);
        let mut samples = stems.voice.samples().iter().zip(stems.accompaniment.samples()).zip(loud.samples());
        assert!(
            samples.all(|((voice, rest), whole)| (voice + rest - whole).abs() < 1e-6
                && voice.abs().max(rest.abs()) <= 1.0),
            "{name}"
        );

        // The second range holds the seam between two pieces.
        let voice = separator.separate(&song).unwrap().voice;
        let [intro, sung] =
            [0.0..3.5, 23.2..25.0].map(|seconds| energy(&voice, seconds.clone()) / energy(&song, seconds));
        assert!(sung > 0.3 && (intro < 0.01 || method == Method::Azimuth), "{name}: {intro} {sung}");
    }
}

#[test]
fn silence_and_tiny_clips_give_finite_stems_and_mono_has_no_azimuth() {
    for (name, method) in Method::ALL {
        let separator = Separator::new(method).unwrap();
        for (samples, rate) in
            [(vec![0.0; 20_000], 44_100), (vec![0.5, -0.2], 8_000), (vec![0.1, 0.3, -0.1, 0.2], 192_000)]
        {
            let audio = Audio::new(samples, 2, rate).unwrap();
            let voice = separator.separate(&audio).unwrap().voice;
            assert!(
                voice.frames() == audio.frames()
                    && dot(voice.samples(), voice.samples()) <= dot(audio.samples(), audio.samples()),
                "{name}"
            );
            assert!(
                separator.melody(&audio).unwrap().notes().is_empty()
                    && separator.plot(&audio).unwrap().starts_with(b"\x89PNG")
            );
        }
    }
    for channels in [1, 2] {
        let mono = Audio::new(vec![0.5; 1000], channels, 16_000).unwrap();
        assert!(matches!(Separator::new(Method::Azimuth).unwrap().separate(&mono), Err(Error::NotStereo)));
    }
}
