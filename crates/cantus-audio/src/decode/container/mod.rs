//! Recognises a container by its content, and reads the packets of its audio tracks.
//!
//! The containers are read here and not by Symphonia, whose demuxers (in 0.6) stop at the first damaged element,
//! step over lost frames without a sign, fail on video tracks that they cannot parse, and ignore edit lists,
//! fragment times and default tracks. Each reader here looks only at what audio needs, and finds its place again
//! after damage.

mod aiff;
mod blocks;
mod caf;
mod core_audio;
mod flac;
mod foreign;
mod matroska;
mod mp4;
mod mpeg;
mod ogg;
mod tags;
mod wav;

use super::demuxer::Tracks;
use super::input::Input;
use crate::error::Error;

/// Enough to tell the formats apart, and text from binary data.
const HEAD_BYTES: usize = 1024;

pub fn open(input: &mut Input) -> Result<Tracks, Error> {
    if input.length() == 0 {
        return Err(Error::EmptyFile);
    }
    // Taggers put ID3 in front of any format.
    let start = tags::skip(input, 0)?;
    let head = input.bytes(start, HEAD_BYTES)?.to_vec();
    let has = |offset: usize, signature: &[u8]| head.get(offset..offset + signature.len()) == Some(signature);

    let demuxer = if has(8, b"WAVE") && (has(0, b"RIFF") || has(0, b"RF64") || has(0, b"BW64")) {
        wav::open(input, start)?
    } else if has(0, b"FORM") && (has(8, b"AIFF") || has(8, b"AIFC")) {
        aiff::open(input, start)?
    } else if has(0, b"caff\0\x01") {
        caf::open(input, start)?
    } else if has(0, flac::SIGNATURE) {
        flac::open(input, start)?
    } else if has(0, ogg::SIGNATURE) {
        ogg::open(input, start)?
    } else if has(0, matroska::SIGNATURE) {
        return matroska::open(input, start);
    } else if mp4::has_signature(&head) {
        return mp4::open(input, start);
    } else if let Some(error) = foreign::by_signature(&head) {
        return Err(error);
    } else {
        // Raw frames have no signature, and may follow any number of stray bytes.
        let whole = start..input.length();
        mpeg::open(input, whole)?.ok_or_else(|| foreign::without_signature(&head))?
    };
    Ok(vec![Ok(demuxer)])
}
