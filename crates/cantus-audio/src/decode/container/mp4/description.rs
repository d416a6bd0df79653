//! Reads an MP4 or QuickTime track's codec from its sample description.

use super::boxes::Body;
use crate::decode::codec::{ByteOrder, Coding, OpusHeader, Pcm, Track};
use crate::decode::container::{core_audio, flac};
use crate::decode::fields::Fields;
use crate::error::Error;

const BAD_HEADER: Error = Error::Header("MP4");
// The flags of QuickTime's `lpcm`.
const IS_FLOAT: u32 = 1;
const IS_BIG_ENDIAN: u32 = 2;
// The tags of ISO/IEC 14496-1's descriptors.
const ELEMENTARY_STREAM: u8 = 3;
const DECODER_CONFIG: u8 = 4;
const DECODER_SPECIFIC: u8 = 5;

/// The fields of an audio sample entry, in any of QuickTime's three versions.
struct Entry<'a> {
    rate: u32,
    channels: usize,
    bits: usize,
    flags: u32,
    extensions: Body<'a>,
}

pub fn track(sample_table: Body) -> Result<Track, Error> {
    let descriptions = sample_table.full_child(b"stsd").ok_or(BAD_HEADER)?;
    let entries = Body(descriptions.fields.0.get(4..).ok_or(BAD_HEADER)?);
    let (name, body) = entries.boxes().next().ok_or(BAD_HEADER)?;
    let entry = Entry::parse(Fields(body.0), descriptions.version == 0).ok_or(BAD_HEADER)?;
    let full_extension = |name| entry.extension(name).and_then(Body::full).map(|full| full.fields.0);

    let coding = match &name {
        b"mp4a" => elementary_stream_coding(full_extension(b"esds").ok_or(BAD_HEADER)?)?,
        b"alac" => Coding::Alac(full_extension(b"alac").ok_or(BAD_HEADER)?.to_vec()),
        b"fLaC" => return Ok(flac::Metadata::parse(full_extension(b"dfLa").ok_or(BAD_HEADER)?)?.track),
        b"Opus" => {
            Coding::Opus(OpusHeader::parse(entry.extension(b"dOps").ok_or(BAD_HEADER)?.0, ByteOrder::Big)?)
        }
        b"lpcm" => Coding::Pcm(entry.linear_pcm()?),
        _ => {
            let (bits, order) = match (full_extension(b"pcmC"), entry.extension(b"enda")) {
                (Some(&[0, bits, ..]), _) => (bits.into(), ByteOrder::Big),
                (Some(&[_, bits, ..]), _) => (bits.into(), ByteOrder::Little),
                (_, Some(Body([_, 1]))) => (entry.bits, ByteOrder::Little),
                _ => (entry.bits, ByteOrder::Big),
            };
            core_audio::coding(name, bits, entry.channels, order)?
        }
    };
    let speakers = full_extension(b"chan").map_or_else(Vec::new, core_audio::speakers);
    Ok(Track { coding, rate: entry.rate, channels: entry.channels, speakers })
}

impl<'a> Entry<'a> {
    /// ISO's own version 1 of an entry, in version 1 of the table, adds no fields.
    fn parse(mut fields: Fields<'a>, may_be_quicktime: bool) -> Option<Self> {
        fields.skip(8)?;
        let version = fields.be_u16()?;
        fields.skip(6)?;
        let mut channels = fields.be_u16()?.into();
        let mut bits = fields.be_u16()?.into();
        fields.skip(4)?;
        let mut rate = fields.be_u32()? >> 16;
        let mut flags = 0;
        if may_be_quicktime && version == 1 {
            fields.skip(16)?;
        } else if may_be_quicktime && version == 2 {
            fields.skip(4)?;
            rate = fields.be_f64()?.round() as u32;
            channels = fields.be_u32()? as usize;
            fields.skip(4)?;
            bits = fields.be_u32()? as usize;
            flags = fields.be_u32()?;
            fields.skip(8)?;
        }
        Some(Self { rate, channels, bits, flags, extensions: Body(fields.0) })
    }

    /// QuickTime wraps the extensions in a `wave` box.
    fn extension(&self, name: &[u8; 4]) -> Option<Body<'a>> {
        self.extensions.child(name).or_else(|| self.extensions.child(b"wave")?.child(name))
    }

    fn linear_pcm(&self) -> Result<Pcm, Error> {
        let order = if self.flags & IS_BIG_ENDIAN != 0 { ByteOrder::Big } else { ByteOrder::Little };
        if self.flags & IS_FLOAT != 0 { Pcm::float(self.bits, order) } else { Pcm::signed(self.bits, order) }
    }
}

/// The codec of an `ES_Descriptor`, which CAF uses too.
pub fn elementary_stream_coding(bytes: &[u8]) -> Result<Coding, Error> {
    let (object_type, config) = decoder_config(Fields(bytes)).ok_or(Error::Header("MPEG-4 audio"))?;
    let name = match object_type {
        0x40 | 0x66..=0x68 => return Ok(Coding::Aac(config.map(<[u8]>::to_vec))),
        0x69 | 0x6b => return Ok(Coding::Framed),
        0xdd => return Ok(Coding::Vorbis(config.ok_or(Error::Header("Vorbis"))?.to_vec())),
        0xa5 => "AC-3".to_owned(),
        0xa6 => "E-AC-3".to_owned(),
        0xa9..=0xac => "DTS".to_owned(),
        other => format!("MPEG-4 object type {other:#04x}"),
    };
    Err(Error::unsupported_codec(name))
}

/// The object type, and the decoder's own header if it has one.
fn decoder_config(mut fields: Fields<'_>) -> Option<(u8, Option<&[u8]>)> {
    let mut stream = descriptor(&mut fields, ELEMENTARY_STREAM)?;
    let [_, _, flags] = stream.array()?;
    let depends_on_another = flags & 0x80 != 0;
    let has_url = flags & 0x40 != 0;
    let has_clock_stream = flags & 0x20 != 0;
    stream.skip(if depends_on_another { 2 } else { 0 })?;
    let url_bytes = if has_url { stream.u8()? } else { 0 };
    stream.skip(usize::from(url_bytes) + if has_clock_stream { 2 } else { 0 })?;

    let mut config = descriptor(&mut stream, DECODER_CONFIG)?;
    let object_type = config.u8()?;
    config.skip(12)?;
    let specific = descriptor(&mut config, DECODER_SPECIFIC).map(|specific| specific.0);
    Some((object_type, specific.filter(|bytes| !bytes.is_empty())))
}

fn descriptor<'a>(fields: &mut Fields<'a>, tag: u8) -> Option<Fields<'a>> {
    if fields.u8()? != tag {
        return None;
    }
    let size = fields.base_128()?.min(fields.0.len() as u64);
    fields.take(size as usize).map(Fields)
}
