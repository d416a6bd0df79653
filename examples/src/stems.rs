//! Writes stems block by block, for the commands that separate.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use cantus::audio::{Encoding, Writer};
use cantus::store::WholeFile;
use cantus::{Analysis, Findings, Method, Separator};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::audio_file::AudioFile;
use crate::extension::{Content, check_extension};

/// How stems are made and written.
#[derive(Debug, clap::Args)]
pub struct StemOptions {
    /// neural, nmf, sinusoidal or azimuth
    #[arg(long, default_value = "neural")]
    method: String,
    /// Bits in a sample [default: 32-bit float in WAV, 24 in FLAC]
    #[arg(long, value_parser = PossibleValuesParser::new(["16", "24", "32"]).try_map(|bits| bits.parse::<u16>()))]
    bits: Option<u16>,
}

impl StemOptions {
    /// The shipped model with the chosen method.
    pub fn separator(&self) -> Result<Separator> {
        Ok(Separator::new(self.method.parse::<Method>()?)?)
    }

    /// FLAC for a name that ends in `.flac`, and otherwise WAV, unless the name promises something else.
    fn encoding(&self, path: &Path) -> Result<Encoding> {
        let encoding = match Encoding::from_path(path) {
            Ok(encoding) => encoding,
            Err(error) if check_extension(Some(path), Content::Wav).is_err() => {
                return Err(cantus::Error::from(error).in_file(path).into());
            }
            Err(_) => Encoding::WavFloat,
        };
        let Some(bits) = self.bits else { return Ok(encoding) };
        encoding
            .with_bits(bits)
            .with_context(|| format!("{}: FLAC has no {bits}-bit form; use 16 or 24", path.display()))
    }
}

/// A stem's file, which takes its name only when it is whole.
#[derive(Debug)]
struct StemFile<'a> {
    path: &'a Path,
    encoding: Encoding,
    file: WholeFile<'a>,
}

impl<'a> StemFile<'a> {
    fn create(path: &'a Path, options: &StemOptions) -> Result<Self> {
        Ok(Self { path, encoding: options.encoding(path)?, file: WholeFile::create(path)? })
    }

    fn writer(&self, input: &cantus::Input) -> Result<StemWriter<'_>, cantus::Error> {
        let writer = if self.file.is_stream() {
            Writer::streaming(self.file.file(), self.encoding, input.layout(), input.rate())
        } else {
            Writer::new(self.file.file(), self.encoding, input.layout(), input.rate())
        };
        Ok(StemWriter { path: self.path, writer: in_file(writer, self.path)? })
    }
}

struct StemWriter<'a> {
    path: &'a Path,
    writer: Writer<&'a File>,
}

fn in_file<T>(result: Result<T, cantus::audio::Error>, path: &Path) -> Result<T, cantus::Error> {
    result.map_err(|error| cantus::Error::from(error).in_file(path))
}

/// The files of the voice and the accompaniment, either of which may be unwanted.
#[derive(Debug)]
pub struct StemFiles<'a>([Option<StemFile<'a>>; 2]);

impl<'a> StemFiles<'a> {
    /// Checks the names and begins the files.
    pub fn create(
        voice: Option<&'a Path>,
        accompaniment: Option<&'a Path>,
        options: &StemOptions,
    ) -> Result<Self> {
        let create = |path: Option<&'a Path>| path.map(|path| StemFile::create(path, options)).transpose();
        Ok(Self([create(voice)?, create(accompaniment)?]))
    }

    /// Runs an analysis, and writes the stems from the same pass.
    pub fn write_during(
        self,
        analysis: Analysis,
        separator: &Separator,
        audio: &AudioFile,
    ) -> Result<Findings> {
        if self.0.iter().all(Option::is_none) {
            return audio.read(|input| analysis.run(input));
        }
        let findings = audio.read(|input| {
            let [voice, accompaniment] =
                self.0.each_ref().map(|file| file.as_ref().map(|file| file.writer(&input)));
            let mut writers = [voice.transpose()?, accompaniment.transpose()?];
            let write = |voice: &[f32], accompaniment: &[f32]| {
                for (stem, block) in writers.iter_mut().zip([voice, accompaniment]) {
                    if let Some(stem) = stem {
                        in_file(stem.writer.write(block), stem.path)?;
                    }
                }
                Ok(())
            };
            let findings = analysis.with_stem_blocks(separator, write).run(input)?;
            for stem in writers.into_iter().flatten() {
                in_file(stem.writer.finish(), stem.path)?;
            }
            Ok(findings)
        })?;
        for stem in self.0.into_iter().flatten() {
            stem.file.commit()?;
        }
        Ok(findings)
    }
}
