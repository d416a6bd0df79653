//! A refusal names its real cause.

use cantus_audio::{Error, read};

use crate::sweep::*;

#[test]
fn what_holds_no_audio_is_named() {
    assert!(matches!(read(path("no such file")), Err(Error::Io(_))));
    assert!(matches!(read(path("")), Err(Error::Folder)));
    assert!(matches!(read(path("no-audio.mp4")), Err(Error::NoAudioTrack)));
    assert!(matches!(try_decode(b""), Err(Error::EmptyFile)));
    assert!(matches!(try_decode(b"\x89PNG\r\n\x1a\n"), Err(Error::NotAudio("an image"))));
    assert!(matches!(try_decode(&[0; 5000]), Err(Error::UnknownFormat)));
    let texts: [&[u8]; 4] = [b"Twinkle, twinkle\r\n", b"Set free\n", b"Fr\xe8re Jacques", b"\xff\xfeL\0a\0"];
    for text in texts {
        assert!(matches!(try_decode(text), Err(Error::Text)), "{}", text.escape_ascii());
    }
}

#[test]
fn a_file_with_nothing_left_to_play_is_named() {
    assert!(matches!(try_decode(&bytes("mp3.mp4")[..2000]), Err(Error::NoIndex)));
    assert!(matches!(try_decode(&bytes("sweep.wav")[..30]), Err(Error::Header("WAV"))));
    assert!(matches!(try_decode(&bytes("piped.wav")[..44]), Err(Error::Empty)));
    let mut blank = bytes("aac.m4a");
    let samples = find(&blank, b"mdat") + 4;
    blank[samples..].fill(0);
    assert!(matches!(try_decode(&blank), Err(Error::Undecodable)));
}

#[test]
fn an_unsupported_format_is_named_with_a_command_that_converts_it() {
    let cases = [
        ["refused.wma", "WMA"],
        ["ac3.mp4", "AC-3"],
        ["eac3.mkv", "E-AC-3"],
        ["surround-aac.m4a", "surround AAC"],
    ];
    for [name, format] in cases {
        let message = read(path(name)).unwrap_err().to_string();
        assert!(message.contains(&format!(", {format}")), "{message}");
        assert!(message.contains(name) && message.ends_with("-f wav - | cantus-align - LYRICS"), "{message}");
    }
}

#[test]
fn he_aac_and_copy_protection_are_named() {
    let file = bytes("aac.m4a");
    // The configuration of AAC-LC at 44.1 kHz in stereo becomes that of object type 5.
    let he_aac = patched(file.clone(), find(&file, b"\x12\x10\x56"), b"\x2b\x92\x08");
    assert!(matches!(try_decode(&he_aac), Err(Error::UnsupportedCodec { codec, .. }) if codec == "HE-AAC"));
    let protected = patched(file.clone(), find(&file, b"mp4a"), b"drms");
    assert!(matches!(try_decode(&protected), Err(Error::Encrypted)));
}

#[test]
fn a_header_that_trips_its_codec_is_an_error() {
    let file = bytes("vorbis.webm");
    // The first codebook gets eight entries whose codewords have 33 bits.
    let entries = find(&file, b"BCV") + 5;
    let broken = patched(file, entries, &[8, 0, 0, 0x3f, 0x20]);
    assert!(matches!(try_decode(&broken), Err(Error::Header(_))));
}
