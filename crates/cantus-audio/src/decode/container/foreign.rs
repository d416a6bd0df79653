//! Names the files that cannot be played.

use crate::error::Error;

/// Formats that ffmpeg reads, by the bytes that they begin with.
const CONTAINERS: &[(&[u8], &str)] = &[
    (b"\x30\x26\xb2\x75\x8e\x66\xcf\x11", "WMA or WMV (ASF)"),
    (b"\0\0\x01\xba", "MPEG-PS"),
    (b"FLV\x01", "Flash Video (FLV)"),
    (b".RMF", "RealMedia"),
    (b"riff\x2e\x91\xcf\x11", "Wave64"),
    (b"RIFX", "big-endian WAV (RIFX)"),
    (b".snd", "Sun AU"),
    (b"NIST_1A", "NIST SPHERE"),
    (b"\x06\x0e\x2b\x34", "MXF"),
    (b"nut/multimedia", "NUT"),
];
/// Codecs that have a file format of their own.
const CODECS: &[(&[u8], &str)] = &[
    (b"\x7f\xfe\x80\x01", "DTS"),
    (b"wvpk", "WavPack"),
    (b"TTA1", "True Audio (TTA)"),
    (b"tBaK", "TAK"),
    (b"MPCK", "Musepack"),
    (b"MP+\x07", "Musepack"),
    (b"#!AMR", "AMR"),
    (b"DSD \x1c", "DSD"),
    (b"FRM8", "DSD"),
];
const NOT_AUDIO: &[(&[u8], &str)] = &[
    (b"MThd", "a MIDI file"),
    (b"\x89PNG", "an image"),
    (b"\xff\xd8\xff", "an image"),
    (b"GIF8", "an image"),
    (b"%PDF", "a PDF document"),
    (b"PK\x03\x04", "a ZIP archive"),
    (b"\x1f\x8b\x08", "a gzip archive"),
];
/// The packet sizes of MPEG-TS, each with the offset of its sync byte. Blu-ray puts a timestamp first.
const TRANSPORT_PACKETS: [(usize, usize); 2] = [(188, 0), (192, 4)];

pub fn by_signature(head: &[u8]) -> Option<Error> {
    let find = |table: &[(&[u8], &'static str)]| {
        table.iter().find(|(signature, _)| head.starts_with(signature)).map(|&(_, name)| name)
    };
    let container = |container| Error::UnsupportedContainer { container, path: None };
    match head {
        [b'R', b'I', b'F', b'F', _, _, _, _, b'A', b'V', b'I', ..] => Some(container("AVI")),
        [b'M', b'A', b'C', b' ', _, 0x0e | 0x0f, ..] => {
            Some(Error::unsupported_codec("Monkey's Audio (APE)"))
        }
        [0x0b, 0x77, _, _, _, version, ..] if version >> 3 > 10 => Some(Error::unsupported_codec("E-AC-3")),
        [0x0b, 0x77, ..] => Some(Error::unsupported_codec("AC-3")),
        [_, _, _, _, 0xf8, 0x72, 0x6f, ..] => Some(Error::unsupported_codec("TrueHD")),
        [0x56, 0xe0..=0xff, ..] if !is_text(head) => Some(Error::unsupported_codec("AAC in LATM")),
        _ if is_transport_stream(head) => Some(container("MPEG-TS")),
        _ => find(CONTAINERS)
            .map(container)
            .or_else(|| find(CODECS).map(Error::unsupported_codec))
            .or_else(|| find(NOT_AUDIO).map(Error::NotAudio)),
    }
}

/// The error for a file that has neither a signature nor MPEG frames. `head` follows any leading tags.
pub fn without_signature(head: &[u8]) -> Error {
    if head.is_empty() {
        Error::Empty
    } else if is_text(head) {
        Error::Text
    } else {
        Error::UnknownFormat
    }
}

fn is_transport_stream(head: &[u8]) -> bool {
    TRANSPORT_PACKETS
        .iter()
        .any(|&(size, sync)| (0..5).all(|packet| head.get(sync + packet * size) == Some(&0x47)))
}

/// UTF-16 is known by its byte order mark, and every other encoding by having no control characters.
fn is_text(head: &[u8]) -> bool {
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff") || !head.iter().any(is_control)
}
