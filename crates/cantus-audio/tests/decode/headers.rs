//! Tags, stray bytes and wrong sizes do not harm intact audio.

use approx::assert_abs_diff_eq;
use cantus_audio::{Decoder, Error};

use crate::sweep::*;

fn id3v1() -> Vec<u8> {
    [&b"TAG"[..], &[0xff; 125]].concat()
}

/// Its contents look like MP3 frames, as a picture's can.
fn id3v2() -> Vec<u8> {
    [&b"ID3\x04\0\0\0\0\x10\0"[..], &bytes("sweep.mp3")[1000..3048]].concat()
}

fn ape() -> Vec<u8> {
    let frame = |flags: u32| {
        [*b"APET", *b"AGEX", [0xd0, 7, 0, 0], [132, 0, 0, 0], [0; 4], flags.to_le_bytes(), [0; 4], [0; 4]]
    };
    [frame(0xa000_0000).as_flattened(), &[b'x'; 100], frame(0x8000_0000).as_flattened()].concat()
}

#[test]
fn tags_before_and_after_any_format_change_nothing() {
    for name in ["sweep.mp3", "sweep.flac", "sweep.wav", "sweep.ogg", "small.aac", "sweep.webm"] {
        let file = bytes(name);
        let tagged = [id3v2(), file.clone(), ape(), id3v1()].concat();
        assert_eq!(decode(&tagged), decode(&file), "{name}");
    }
}

#[test]
fn tags_and_stray_bytes_between_mp3_frames_change_nothing() {
    let file = bytes("sweep.mp3");
    let (head, tail) = file.split_at(3000 + find(&file[3000..], b"\xff\xfb\x32"));
    for insert in [id3v1(), id3v2(), ape(), vec![0; 157], b"ICY metadata".to_vec()] {
        assert_eq!(decode(&[head, &insert, tail].concat()), decode(&file));
    }
}

#[test]
fn flac_plays_whatever_its_header_says_of_sizes() {
    let file = bytes("sweep.flac");
    let no_block_size = patched(file.clone(), 8, &[0; 4]);
    let no_length = patched(file.clone(), 22, &[0; 4]);
    let too_short = patched(file.clone(), 22, &[0, 0, 1, 0]);
    let days_long = patched(file.clone(), 22, &[0xff; 4]);
    for changed in [no_block_size, no_length, too_short, days_long] {
        assert_eq!(decode(&changed), decode(&file));
    }
    let excerpt = decode(&bytes("excerpt.flac"));
    assert_eq!(excerpt.damage(), []);
    assert_eq!(excerpt.frames(), 10 * 512);
}

#[test]
fn wav_plays_whatever_its_header_says_of_sizes() {
    let file = bytes("sweep.wav");
    let data_size = find(&file, b"data") + 4;
    for offset in [4, data_size] {
        for size in [0, 100, 0x7fff_ffff, u32::MAX] {
            assert_eq!(decode(&patched(file.clone(), offset, &size.to_le_bytes())), decode(&file), "{size}");
        }
    }
    let with_chunk = [&file[..], b"LIST\xd0\x07\0\0", &[b'x'; 2000]].concat();
    assert_eq!(decode(&with_chunk), decode(&file));
}

/// A mono WAV file of integers.
fn wav(rate: u32, slot_bytes: u8, bits: u8, data: &[u8]) -> Vec<u8> {
    let mut file = b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0".to_vec();
    file.extend(rate.to_le_bytes());
    file.extend((rate * u32::from(slot_bytes)).to_le_bytes());
    file.extend([slot_bytes, 0, bits, 0]);
    file.extend(b"data");
    file.extend((data.len() as u32).to_le_bytes());
    file.extend(data);
    file
}

#[test]
fn rf64_takes_its_size_from_its_own_chunk() {
    let plain = wav(8000, 2, 16, &[0, 0x40, 0, 0xc0]);
    let sizes = [0_u64, 4, 2].map(u64::to_le_bytes);
    let head = [&b"RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0"[..], sizes.as_flattened(), &[0; 4]].concat();
    let file = [&head[..], &patched(plain, 40, &[0xff; 4])[12..], b"JUNK\0\0\0\0"].concat();
    assert_eq!(decode(&file).samples(), [0.5, -0.5]);
}

#[test]
fn samples_of_24_bits_are_found_at_either_end_of_their_slots() {
    let values = [0x40_0000_i32, -0x20_0000, 1, 0];
    let wanted = values.map(|value| value as f32 / 8_388_608.0);
    let high = values.map(|value| value << 8);
    let low_without_sign = values.map(|value| value & 0xff_ffff);
    for slots in [high, values, low_without_sign] {
        assert_eq!(decode(&wav(8000, 4, 24, slots.map(i32::to_le_bytes).as_flattened())).samples(), wanted);
    }
}

#[test]
fn audio_past_the_limit_is_refused_before_it_is_read() {
    let four_hours = 4 * 3600 * 1000;
    let at_limit = Decoder::from_reader(&wav(1000, 1, 8, &vec![128; four_hours])[..]).unwrap();
    assert_abs_diff_eq!(at_limit.read_to_end().unwrap().seconds(), 4.0 * 3600.0);
    let past_limit = Decoder::from_reader(&wav(1000, 1, 8, &vec![128; four_hours + 1000])[..]).unwrap();
    assert!(matches!(past_limit.check_length(), Err(Error::TooLong)));
    assert!(matches!(past_limit.read_to_end(), Err(Error::TooLong)));
}
