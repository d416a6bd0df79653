//! Walks the frames of a raw MP3 or AAC stream. They carry no times, and Symphonia steps over damage in
//! silence, so only their byte positions show that something is missing.

use std::io;

use super::source::Source;

const WINDOW: u64 = 1 << 16;
/// Holds several of the longest frames.
const LOOKAHEAD: u64 = 1 << 15;
/// This many headers in a row do not occur by chance.
const CONVINCING_RUN: usize = 4;

/// How a run of frames ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// At the end of the file, or at tags.
    Clean,
    /// In the middle of a frame.
    CutOff,
    /// At unreadable bytes, with more frames behind them.
    Hole,
}

/// The intact frames at the start of a stream.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub audio_frames: u64,
    /// Whether a header states the length. Without one, Symphonia's figure is a guess.
    pub states_length: bool,
    pub ending: Ending,
}

/// The byte length of the MPEG layer III (ISO/IEC 11172-3, 13818-3) or ADTS frame that starts here.
fn frame_length(bytes: &[u8]) -> Option<usize> {
    const MPEG1_KILOBITS: [usize; 15] = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const MPEG2_KILOBITS: [usize; 15] = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
    let [0xff, kind, rates, a, b, c] = bytes.first_chunk::<6>()?.map(usize::from) else { return None };
    if kind & 0xf6 == 0xf0 {
        return Some((a & 3) << 11 | b << 3 | c >> 5).filter(|&length| length > 7);
    }
    let (kilobits, divisor) = match kind & 0xfe {
        0xfa => (MPEG1_KILOBITS, 1),
        0xf2 => (MPEG2_KILOBITS, 1),
        0xe2 => (MPEG2_KILOBITS, 2),
        _ => return None,
    };
    // MPEG-2 halves both the rate and the samples in a frame, so one formula serves.
    let rate = [44_100, 48_000, 32_000].get(rates >> 2 & 3)? / divisor;
    let kilobits = kilobits.get(rates >> 4).filter(|&&kilobits| kilobits > 0)?;
    Some(144_000 * kilobits / rate + (rates >> 1 & 1))
}

fn tag_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'I', b'D', b'3', _, _, _, rest @ ..] => {
            Some(10 + rest.get(..4)?.iter().fold(0, |size, &byte| size << 7 | usize::from(byte & 0x7f)))
        }
        [b'T', b'A', b'G', ..] => Some(128),
        _ => None,
    }
}

fn starts_run(bytes: &[u8]) -> bool {
    let mut rest = bytes;
    (0..CONVINCING_RUN)
        .all(|_| frame_length(rest).and_then(|length| rest.get(length..)).map(|after| rest = after).is_some())
}

fn is_length_header(frame: &[u8]) -> bool {
    [13, 21, 36].iter().any(|&at| matches!(frame.get(at..at + 4), Some(b"Xing" | b"Info" | b"VBRI")))
}

/// The first run of frames; `None` if the source does not begin like such a stream.
pub fn first_run(source: &mut Source) -> io::Result<Option<Run>> {
    let mut run = Run { audio_frames: 0, states_length: false, ending: Ending::Clean };
    let (mut window, mut window_start) = (Vec::new(), 0);
    let (mut offset, mut stray_bytes) = (0, 0);
    while offset < source.length {
        if (offset + LOOKAHEAD).min(source.length) > window_start + window.len() as u64 {
            (window, window_start) = (source.read_at(offset, WINDOW)?, offset);
        }
        let bytes = &window[(offset - window_start) as usize..];
        let in_step = run.audio_frames > 0 && stray_bytes == 0;
        if let Some(length) = frame_length(bytes).filter(|_| in_step || starts_run(bytes)) {
            if length > bytes.len() {
                return Ok(Some(Run { ending: Ending::CutOff, ..run }));
            } else if run.audio_frames > 0 && !in_step {
                return Ok(Some(Run { ending: Ending::Hole, ..run }));
            } else if is_length_header(bytes) {
                // A second header means that files were joined, and the first one's length is too short.
                run.states_length = run.audio_frames == 0;
            } else {
                run.audio_frames += 1;
            }
            (offset, stray_bytes) = (offset + length as u64, 0);
        } else if let Some(length) = tag_length(bytes).filter(|_| stray_bytes == 0) {
            offset += length as u64;
        } else if run.audio_frames == 0 && stray_bytes > WINDOW {
            break;
        } else {
            (offset, stray_bytes) = (offset + 1, stray_bytes + 1);
        }
    }
    Ok((run.audio_frames > 0).then_some(run))
}
