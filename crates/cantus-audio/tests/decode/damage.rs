//! Damage costs only the place where it is, and is reported.

use std::io::Cursor;

use approx::assert_abs_diff_eq;
use cantus_audio::{Audio, DamageCause, Error};

use crate::sweep::*;

#[test]
fn a_hole_is_filled_and_what_follows_keeps_its_time() {
    let names = [
        "sweep.flac",
        "flac.mka",
        "alac.m4a",
        "alac.caf",
        "aac.m4a",
        "sweep.mp3",
        "low.mp3",
        "sweep.ogg",
        "sweep.opus",
    ];
    for name in names {
        let file = bytes(name);
        let (percent, hole): (usize, &[u8]) = match name {
            // Half of this file is headers.
            "sweep.ogg" => (75, &[0; 400]),
            // ALAC has no checksum, and zeros are valid data in it.
            "alac.m4a" | "alac.caf" => (50, &[0xff; 3000]),
            _ => (40, &[0; 400]),
        };
        let start = file.len() * percent / 100;
        let audio = decode(&patched(file, start, hole));
        assert_abs_diff_eq!(audio.seconds(), SECONDS, epsilon = 0.001);
        assert_sweep(name, &audio, 0.0, 1.05..1.19);
        let [damage] = audio.damage() else { panic!("{name}: {:?}", audio.damage()) };
        assert_eq!(damage.cause, DamageCause::Corrupt);
        assert!(damage.seconds > 0.02 && damage.start > 0.2 && damage.end() < 1.05, "{name}: {damage:?}");
        let middle = ((damage.start + 0.5 * damage.seconds) * f64::from(audio.rate())) as usize;
        assert_eq!(audio.samples()[2 * middle..][..20], [0.0; 20], "{name}");
    }
}

#[test]
fn matroska_goes_on_within_the_damaged_cluster() {
    let audio = decode(&patched(bytes("sweep.webm"), 4000, &[0xff; 600]));
    assert_abs_diff_eq!(audio.seconds(), SECONDS, epsilon = 0.002);
    let [damage] = audio.damage() else { panic!("{:?}", audio.damage()) };
    assert!((0.04..0.12).contains(&damage.seconds), "{damage:?}");
}

#[test]
fn bytes_that_are_cut_out_leave_silence_where_the_file_counts_its_samples() {
    for name in ["sweep.flac", "sweep.mp3", "sweep.opus"] {
        let mut file = bytes(name);
        file.drain(3500..4200);
        let audio = decode(&file);
        assert_sweep(name, &audio, 0.0, 0.9..1.19);
        assert_eq!(audio.damage().len(), 1, "{name}");
    }
}

#[test]
fn a_stream_without_a_count_is_filled_by_the_size_of_its_hole() {
    for name in ["faded.mp3", "small.aac"] {
        let intact = decode(&bytes(name));
        let audio = decode(&patched(bytes(name), 1800, &[0; 400]));
        assert_eq!(audio.frames(), intact.frames(), "{name}");
        assert_eq!(audio.damage().len(), 1, "{name}");
    }
}

#[test]
fn a_cut_off_file_plays_as_far_as_it_goes() {
    let names = [
        "sweep.wav",
        "sweep.aiff",
        "sweep.flac",
        "flac.mka",
        "alac.m4a",
        "aac.m4a",
        "fragmented.mp4",
        "sweep.mp3",
        "small.aac",
        "sweep.ogg",
        "sweep.opus",
        "sweep.webm",
        "piped.webm",
    ];
    for name in names {
        let file = bytes(name);
        let whole = decode(&file);
        for percent in [75, 93] {
            let audio = decode(&file[..file.len() * percent / 100]);
            assert!(
                audio.seconds() > 0.3 && whole.samples().starts_with(audio.samples()),
                "{name} at {percent}%"
            );
            let [damage] = audio.damage() else { panic!("{name} at {percent}%: {:?}", audio.damage()) };
            assert_eq!(damage.cause, DamageCause::CutOff);
            assert_abs_diff_eq!(damage.start, audio.seconds(), epsilon = 1e-6);
        }
    }
}

#[test]
fn an_mp3_that_is_cut_between_frames_is_known_by_its_count() {
    let file = bytes("sweep.mp3");
    let audio = decode(&file[..3000 + find(&file[3000..], b"\xff\xfb\x32")]);
    let [damage] = audio.damage() else { panic!("{:?}", audio.damage()) };
    assert_eq!(damage.cause, DamageCause::CutOff);
    assert_abs_diff_eq!(damage.end(), SECONDS, epsilon = 0.03);
}

#[test]
fn an_mp3_that_is_cut_inside_its_last_header_is_reported() {
    let file = bytes("sweep.mp3");
    let last_frame = file.len() - 160 + find(&file[file.len() - 160..], b"\xff\xfb");
    assert_eq!(decode(&file[..last_frame + 3]).damage()[0].cause, DamageCause::CutOff);
}

#[test]
fn an_mp3_without_a_length_may_end_in_a_scrap_once_it_has_faded() {
    let faded = bytes("faded.mp3");
    let nearly_whole = decode(&faded[..faded.len() - 9]);
    assert_eq!(nearly_whole.damage(), []);
    assert!(nearly_whole.seconds() > 1.2);
    assert_eq!(decode(&faded[..faded.len() / 2 + 9]).damage()[0].cause, DamageCause::CutOff);
}

#[test]
fn samples_that_are_not_numbers_become_silence() {
    let mut wav = Cursor::new(Vec::new());
    Audio::new(vec![0.5; 4], 1, 1000).unwrap().write_wav(&mut wav).unwrap();
    let wav = wav.into_inner();
    let nan = f32::NAN.to_le_bytes();

    let audio = decode(&patched(wav.clone(), wav.len() - 8, &nan));
    assert_eq!(audio.samples(), [0.5, 0.5, 0.0, 0.5]);
    assert_abs_diff_eq!(audio.damage()[0].start, 0.002);
    let all_nan = patched(wav.clone(), wav.len() - 16, &nan.repeat(4));
    assert!(matches!(try_decode(&all_nan), Err(Error::Undecodable)));
}
