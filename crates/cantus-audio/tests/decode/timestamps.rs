//! The container's clock is kept, unless it is absurd.

use approx::assert_abs_diff_eq;
use cantus_audio::DamageCause;

use crate::sweep::*;

/// One AAC frame at 8 kHz, which is also the encoder's delay.
const AAC_FRAME: f64 = 0.128;

#[test]
fn time_counts_from_the_first_sound_or_picture() {
    // The offset has brought the encoder's delay into the played range.
    let shifted = decode(&bytes("starts-at-ten.mp4"));
    assert_sweep("starts-at-ten.mp4", &shifted, AAC_FRAME, 0.0..1.19);

    // Matroska has rounded the codec's delay of 6.5 ms to 7 for the picture.
    let late = decode(&bytes("late-audio.webm"));
    assert_abs_diff_eq!(late.seconds(), 0.5 + SECONDS, epsilon = 0.008);
    assert!(late.samples()[..2 * 23_000].iter().all(|&sample| sample == 0.0));
    assert_eq!([shifted.damage(), late.damage()], [[], []]);
}

#[test]
fn a_gap_is_filled_and_reported() {
    let audio = decode(&bytes("gap.m4a"));
    assert_sweep("gap.m4a", &audio, 0.0, 0.8..1.19);
    let [damage] = audio.damage() else { panic!("{:?}", audio.damage()) };
    assert_eq!(damage.cause, DamageCause::Missing);
    assert_abs_diff_eq!(damage.start, 3.0 * AAC_FRAME, epsilon = 1e-6);
    assert_abs_diff_eq!(damage.seconds, 2.0 * AAC_FRAME, epsilon = 1e-6);
}

#[test]
fn clips_joined_without_encoding_keep_their_places() {
    let audio = decode(&bytes("joined.m4a"));
    for clip in 0..3 {
        assert_sweep("joined.m4a", &audio, AAC_FRAME + f64::from(clip) * SECONDS, 0.3..0.9);
    }
    assert_eq!(audio.damage(), []);
}

/// An MP4 file with another edit list: for each edit its milliseconds, and its start in samples or -1 for silence.
fn with_edits(edits: &[[i32; 2]]) -> Vec<u8> {
    // The index comes last in this file, so it can grow without moving the samples.
    let mut file = bytes("pcm.mov");
    let list = find(&file, b"elst");
    let mut table = (edits.len() as u32).to_be_bytes().to_vec();
    for &[duration, start] in edits {
        table.extend([duration, start, 1 << 16].map(i32::to_be_bytes).as_flattened());
    }
    let growth = table.len() as u32 - 16;
    file.splice(list + 8..list + 24, table);
    for name in [b"moov", b"trak", b"edts", b"elst"] {
        let offset = find(&file, name) - 4;
        let size = u32::from_be_bytes(*file[offset..].first_chunk().unwrap());
        file = patched(file, offset, &(size + growth).to_be_bytes());
    }
    file
}

#[test]
fn an_edit_list_is_played_cut_by_cut() {
    let audio = decode(&with_edits(&[[300, 6400], [100, -1], [400, 800]]));
    assert_abs_diff_eq!(audio.seconds(), 0.8);
    assert_sweep("first cut", &audio, -0.8, 0.8..1.1);
    assert_sweep("second cut", &audio, 0.3, 0.1..0.49);
    assert_eq!(audio.damage(), []);
}

/// A live WebM file whose blocks' timestamps are changed, given each one's index and milliseconds.
fn with_block_times(change: impl Fn(i16, i16) -> i16) -> Vec<u8> {
    let mut file = bytes("piped.webm");
    let mut offset = find(&file, b"\x1f\x43\xb6\x75");
    let mut index = 0;
    // The first cluster's simple blocks have a size of two bytes, then track 1, a timestamp and the keyframe flag.
    while offset + 7 < file.len() && index < 45 {
        if let [0xa3, 0x40..0x44, _, 0x81, high, low, 0x80, ..] = file[offset..] {
            let time = change(index, i16::from_be_bytes([high, low]));
            file = patched(file, offset + 4, &time.to_be_bytes());
            index += 1;
        }
        offset += 1;
    }
    assert_eq!(index, 45);
    file
}

#[test]
fn timestamps_that_jitter_repeat_or_stray_are_ignored() {
    let intact = decode(&bytes("piped.webm"));
    let jitter = with_block_times(|index, time| time + [0, 25, -19][index as usize % 3]);
    let repeats = with_block_times(|index, _| index / 5 * 100);
    let outlier = with_block_times(|index, time| if index == 20 { 30_000 } else { time });
    for file in [jitter, repeats, outlier] {
        assert_eq!(decode(&file), intact);
    }
}

#[test]
fn a_jump_of_hours_adds_no_silence() {
    let file = bytes("fragmented.mp4");
    let first = find(&file, b"tfdt");
    let second = first + 4 + find(&file[first + 4..], b"tfdt");
    for hours in [1_u64, 5, 1 << 30] {
        let jumped = patched(file.clone(), second + 8, &(hours * 3600 * 8000).to_be_bytes());
        assert_eq!(decode(&jumped), decode(&file));
    }
}
