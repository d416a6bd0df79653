//! What is written reads back the same, from a file or from a pipe.
#![cfg(all(feature = "decode", feature = "flac"))]

use std::io::{self, Cursor, Seek, SeekFrom, Write};

use approx::assert_abs_diff_eq;
use cantus_audio::{Audio, Decoder, Encoding, Error, Layout, Speaker, Writer};

const ENCODINGS: [Encoding; 5] =
    [Encoding::Wav16, Encoding::Wav24, Encoding::WavFloat, Encoding::Flac16, Encoding::Flac24];

/// Like a `File` that is a named pipe.
struct Pipe(Vec<u8>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Pipe {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

fn tone(layout: Layout, frames: usize) -> Audio {
    let samples = (0..frames * layout.channels()).map(|index| 0.9 * (0.01 * index as f32).sin());
    Audio::with_layout(samples.collect(), layout, 192_000).unwrap()
}

fn written(audio: &Audio, encoding: Encoding) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    audio.write(&mut file, encoding).unwrap();
    file.into_inner()
}

fn decode(bytes: &[u8]) -> Audio {
    Decoder::from_reader(bytes).unwrap().read_to_end().unwrap()
}

#[test]
fn every_encoding_keeps_the_samples_and_the_layout() {
    let two_point_one = Layout::from_mask(3, Layout::STEREO.mask() | Speaker::LowFrequency.bit());
    for encoding in ENCODINGS {
        let half_step =
            if encoding == Encoding::WavFloat { 0.0 } else { 0.5_f32.powi(encoding.bits().into()) };
        for (layout, frames) in [(Layout::MONO, 1), (Layout::STEREO, 9001), (two_point_one, 4097)] {
            let audio = tone(layout, frames);
            let mut pipe = Pipe(Vec::new());
            audio.write(&mut pipe, encoding).unwrap();
            for bytes in [written(&audio, encoding), pipe.0] {
                let read = decode(&bytes);
                assert_eq!(read.layout(), layout);
                assert_eq!(read.rate(), audio.rate());
                assert_eq!(read.damage(), []);
                assert_abs_diff_eq!(read.samples(), audio.samples(), epsilon = half_step);
            }
        }
    }
}

#[test]
fn another_reader_finds_the_lengths() {
    for layout in [Layout::MONO, Layout::standard(6)] {
        for encoding in [Encoding::Wav16, Encoding::Wav24, Encoding::WavFloat] {
            let bytes = written(&tone(layout, 333), encoding);
            assert_eq!(bytes[4..8], (bytes.len() as u32 - 8).to_le_bytes());
            let reader = hound::WavReader::new(&bytes[..]).unwrap();
            assert_eq!(reader.duration(), 333);
            assert_eq!(reader.spec().bits_per_sample, encoding.bits());
        }
    }
    assert_eq!(written(&tone(Layout::MONO, 333), Encoding::Flac16)[22..26], 333_u32.to_be_bytes());
}

#[test]
fn a_mono_wav_names_no_speaker() {
    // ffmpeg cannot encode a file whose one channel is marked as the left.
    assert_eq!(written(&tone(Layout::MONO, 1), Encoding::WavFloat)[20..22], [3, 0]);
}

#[test]
fn integers_clip_and_floats_do_not() {
    let loud = Audio::new(vec![2.0, -2.0], 1, 8000).unwrap();
    assert_eq!(decode(&written(&loud, Encoding::Flac16)).samples(), [32_767.0 / 32_768.0, -1.0]);
    assert_eq!(decode(&written(&loud, Encoding::WavFloat)), loud);
}

#[test]
fn a_full_disk_is_an_error() {
    for encoding in ENCODINGS {
        let result = tone(Layout::STEREO, 1000).write(Cursor::new([0; 100]), encoding);
        assert!(matches!(result, Err(Error::Io(_))), "{encoding:?}");
    }
}

#[test]
fn what_cannot_be_written_is_refused() {
    assert!(
        matches!(Encoding::from_path("voice.mp3"), Err(Error::Extension(extension)) if extension == "mp3")
    );
    assert_eq!(Encoding::from_path("voice.FLAC").unwrap().with_bits(32), None);
    let start =
        |encoding, channels| Writer::streaming(io::sink(), encoding, Layout::standard(channels), 8000);
    assert!(matches!(start(Encoding::Flac16, 9), Err(Error::FlacChannels(9))));
    assert!(matches!(start(Encoding::Wav16, 2).unwrap().write(&[0.0]), Err(Error::PartialFrame(2))));
    assert!(matches!(start(Encoding::Wav16, 1).unwrap().write(&[f32::NAN]), Err(Error::NotFinite { .. })));
}
