//! Reads a Matroska track's codec.

use super::ebml::{Body, id};
use crate::decode::codec::{ByteOrder, Coding, OpusHeader, Pcm, Track};
use crate::decode::container::flac;
use crate::decode::container::wav::WaveFormat;
use crate::error::Error;

const DEFAULT_RATE: f64 = 8000.0;
const HEADER_STRIPPING: u64 = 3;

pub fn track(entry: Body) -> Result<Track, Error> {
    let audio = entry.child(id::AUDIO).unwrap_or_default();
    let rate = audio.float(id::SAMPLING_FREQUENCY).unwrap_or(DEFAULT_RATE).round() as u32;
    let channels = audio.integer(id::CHANNELS).unwrap_or(1) as usize;
    let bits = audio.integer(id::BIT_DEPTH).unwrap_or(16) as usize;
    let private = entry.child(id::CODEC_PRIVATE).unwrap_or_default().0;
    let name = String::from_utf8_lossy(entry.child(id::CODEC_ID).ok_or(Error::Header("Matroska"))?.0);

    let coding = match name.trim_end_matches('\0') {
        "A_OPUS" => Coding::Opus(OpusHeader::parse_packet(private)?),
        "A_VORBIS" => Coding::Vorbis(private.to_vec()),
        "A_ALAC" => Coding::Alac(private.to_vec()),
        "A_MPEG/L1" | "A_MPEG/L2" | "A_MPEG/L3" => Coding::Framed,
        "A_AAC" if !private.is_empty() => Coding::Aac(Some(private.to_vec())),
        "A_AAC" | "A_AAC/MPEG2/LC" | "A_AAC/MPEG4/LC" => Coding::Aac(None),
        "A_PCM/INT/LIT" => Coding::Pcm(Pcm::integer(bits, ByteOrder::Little)?),
        "A_PCM/INT/BIG" => Coding::Pcm(Pcm::integer(bits, ByteOrder::Big)?),
        "A_PCM/FLOAT/IEEE" => Coding::Pcm(Pcm::float(bits, ByteOrder::Little)?),
        "A_FLAC" => {
            let blocks = private.strip_prefix(flac::SIGNATURE).ok_or(Error::Header("FLAC"))?;
            return Ok(flac::Metadata::parse(blocks)?.track);
        }
        "A_MS/ACM" => return WaveFormat::parse(private).ok_or(Error::Header("Matroska"))?.track(),
        other => return Err(unsupported(other)),
    };
    Ok(Track::new(coding, rate, channels))
}

/// The bytes that the muxer has stripped from the start of every packet.
pub fn stripped_header(entry: Body) -> Result<Vec<u8>, Error> {
    let encoding = entry.child(id::CONTENT_ENCODINGS).and_then(|all| all.child(id::CONTENT_ENCODING));
    let Some(encoding) = encoding else { return Ok(Vec::new()) };
    if encoding.child(id::CONTENT_ENCRYPTION).is_some() {
        return Err(Error::Encrypted);
    }
    let compression = encoding.child(id::CONTENT_COMPRESSION).unwrap_or_default();
    if compression.integer(id::CONTENT_COMPRESSION_ALGORITHM) != Some(HEADER_STRIPPING) {
        return Err(Error::unsupported_codec("audio that Matroska has compressed again"));
    }
    Ok(compression.child(id::CONTENT_COMPRESSION_SETTINGS).unwrap_or_default().0.to_vec())
}

fn unsupported(codec_id: &str) -> Error {
    let name = match codec_id {
        "A_EAC3" => "E-AC-3",
        "A_TRUEHD" | "A_MLP" => "TrueHD",
        "A_WAVPACK4" => "WavPack",
        "A_TTA1" => "True Audio (TTA)",
        _ if codec_id.starts_with("A_AC3") => "AC-3",
        _ if codec_id.starts_with("A_DTS") => "DTS",
        _ if codec_id.ends_with("/SBR") => "HE-AAC",
        _ => return Error::unsupported_codec(format!("{codec_id:.32?}")),
    };
    Error::unsupported_codec(name)
}
