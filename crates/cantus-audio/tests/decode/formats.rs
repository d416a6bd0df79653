//! Every codec in every container starts and ends on time, with its channels in place.

use std::f32::consts::TAU;

use approx::assert_abs_diff_eq;
use cantus_audio::{Audio, Decoder, Layout};

use crate::sweep::*;

#[test]
fn every_format_starts_and_ends_on_time() {
    let names = [
        "sweep.wav",
        "piped.wav",
        "sweep.aiff",
        "sweep.flac",
        "flac.mka",
        "alac.m4a",
        "alac.caf",
        "aac.m4a",
        "pcm.mov",
        "sweep.mp3",
        "low.mp3",
        "sweep.ogg",
        "sweep.opus",
        "sweep.webm",
        "piped.webm",
        "laced.mka",
        "surround.opus",
        "x265.mp4",
    ];
    for name in names {
        let decoder = Decoder::open(path(name)).unwrap();
        if name != "piped.webm" {
            assert_abs_diff_eq!(decoder.expected_seconds().unwrap(), SECONDS, epsilon = 0.4);
        }
        let native = decoder.read_to_end().unwrap();
        assert_eq!(native.channels(), if name == "surround.opus" { 6 } else { 2 });
        assert_whole_sweep(name, &native);
        let resampled = Decoder::open(path(name)).unwrap().resampled(16_000).unwrap();
        assert_whole_sweep(name, &resampled.read_to_end().unwrap());
    }
}

#[test]
fn formats_that_do_not_record_their_padding_start_on_time() {
    for name in ["mp3.mp4", "adpcm.wav", "vorbis.webm", "fragmented.mp4"] {
        let audio = decode(&bytes(name));
        assert_sweep(name, &audio, 0.0, 0.0..1.19);
        assert_eq!(audio.damage(), []);
    }
    // Raw AAC does not record its delay of one frame either.
    assert_sweep("small.aac", &decode(&bytes("small.aac")), 1024.0 / 8000.0, 0.0..1.19);
}

#[test]
fn the_default_track_is_played_or_else_the_first_that_decodes() {
    for name in ["second-is-default.mp4", "second-is-default.mkv", "first-is-ac3.mkv"] {
        let audio = decode(&bytes(name));
        assert_eq!(audio.channels(), 2, "{name}");
        assert_abs_diff_eq!(audio.seconds(), SECONDS, epsilon = 0.01);
    }
    // With its first track enabled and that track's packets destroyed, the second is still played.
    let mut file = bytes("second-is-default.mp4");
    let flags = find(&file, b"tkhd") + 7;
    file[flags] |= 1;
    assert_eq!(decode(&file).channels(), 1);
    let offsets = find(&file, b"stco");
    let chunks = usize::from(file[offsets + 11]);
    let broken = patched(file, offsets + 12, &[0, 0, 0, 1].repeat(chunks));
    assert_whole_sweep("broken default", &decode(&broken));
}

/// The amplitude of a tone in the middle of one channel.
fn amplitude(audio: &Audio, channel: usize, hertz: f32) -> f32 {
    let frames = audio.frames() / 4..audio.frames() * 3 / 4;
    let mut sums = [0.0; 2];
    for frame in frames.clone() {
        let phase = TAU * hertz * frame as f32 / audio.rate() as f32;
        let sample = audio.samples()[frame * audio.channels() + channel];
        sums[0] += sample * phase.cos();
        sums[1] += sample * phase.sin();
    }
    2.0 * sums[0].hypot(sums[1]) / frames.len() as f32
}

#[test]
fn surround_comes_in_one_order_and_is_mixed_down_by_its_speakers() {
    let tones = [300.0, 400.0, 500.0, 60.0, 700.0, 800.0];
    let left_gains = [1.0, 0.0, 0.707, 0.0, 0.707, 0.0];
    for name in ["tones.flac", "tones.m4a", "tones.caf", "tones.opus", "tones.ogg"] {
        let audio = decode(&bytes(name));
        assert_eq!(audio.layout(), Layout::standard(6), "{name}");
        let stereo = Decoder::open(path(name)).unwrap().downmixed().unwrap().read_to_end().unwrap();
        assert_eq!(stereo.samples(), audio.to_stereo());
        for (channel, hertz) in tones.into_iter().enumerate() {
            assert_abs_diff_eq!(amplitude(&audio, channel, hertz), 0.3, epsilon = 0.08);
            assert_abs_diff_eq!(amplitude(&stereo, 0, hertz), 0.3 * left_gains[channel], epsilon = 0.06);
        }
    }
}

#[test]
fn joined_files_play_one_after_another() {
    let pairs = [
        ["sweep.mp3", "sweep.mp3"],
        ["mono.mp3", "sweep.mp3"],
        ["sweep.mp3", "low.mp3"],
        ["sweep.ogg", "sweep.ogg"],
        ["sweep.opus", "sweep.ogg"],
        ["sweep.flac", "sweep.flac"],
    ];
    for [first, second] in pairs {
        let audio = decode(&[bytes(first), bytes(second)].concat());
        assert_eq!(audio.channels(), 2);
        assert_eq!(audio.damage(), []);
        assert_sweep(first, &audio, 0.0, 0.0..1.19);
        assert_sweep(second, &audio, SECONDS, 0.0..1.19);
        assert_abs_diff_eq!(audio.seconds(), 2.0 * SECONDS, epsilon = 0.001);
    }
}
