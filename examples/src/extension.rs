//! An output's extension must tell the truth. One that names no well-known format says nothing, and is allowed.

use std::path::Path;

use anyhow::{Result, bail};
use cantus::Format;
use cantus::store::has_extension;
use cantus_collection::AUDIO_EXTENSIONS;

use crate::common::Report;

/// Well-known extensions, beside those of audio and of timed lyrics.
const OTHER_EXTENSIONS: &str = "txt csv tsv lab arpa xml yaml yml toml jsonl npy npz mat h5 pkl pt onnx safetensors \
    parquet mid midi png jpg jpeg gif bmp webp svg pdf doc docx odt rtf xls xlsx ods gz bz2 xz zst zip tar";

/// What a command writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// Plain text.
    Text,
    /// Tab-separated rows, Audacity's labels included.
    Tsv,
    /// Comma-separated rows.
    Csv,
    /// JSON.
    Json,
    /// Timed lyrics.
    Timed(Format),
    /// An ARPA language model.
    Arpa,
    /// A NumPy array.
    Npy,
    /// A MIDI file.
    Midi,
    /// A PNG picture.
    Png,
    /// WAV audio.
    Wav,
    /// FLAC audio.
    Flac,
    /// A stored model or index.
    Model,
}

impl Content {
    /// The extensions that are true of it, the usual one first.
    fn extensions(self) -> Vec<&'static str> {
        match self {
            Self::Text => vec!["txt"],
            Self::Tsv => vec!["tsv", "txt", "lab"],
            Self::Csv => vec!["csv", "txt"],
            Self::Json => vec!["json", "txt"],
            Self::Timed(Format::Ttml) => vec!["ttml", "xml", "txt"],
            Self::Timed(format) => vec![format.extension(), "txt"],
            Self::Arpa => vec!["arpa", "txt"],
            Self::Npy => vec!["npy"],
            Self::Midi => vec!["mid", "midi"],
            Self::Png => vec!["png"],
            Self::Wav => vec!["wav"],
            Self::Flac => vec!["flac"],
            Self::Model => vec!["model"],
        }
    }
}

fn names_a_format(path: &Path) -> bool {
    let others: Vec<&str> = OTHER_EXTENSIONS.split_whitespace().collect();
    has_extension(path, &others) || has_extension(path, &AUDIO_EXTENSIONS) || Format::of_path(path).is_some()
}

/// Refuses an output whose extension names another format than that of its content.
pub fn check_extension(output: Option<&Path>, content: Content) -> Result<()> {
    let Some(path) = output else { return Ok(()) };
    let extensions = content.extensions();
    let is_true =
        has_extension(path, &extensions) || Format::of_path(path).map(Content::Timed) == Some(content);
    if is_true || !names_a_format(path) {
        return Ok(());
    }
    let wrong = path.extension().unwrap_or_default().display();
    let right = extensions[0];
    bail!("{}: the result is not in the .{wrong} format; end the name in .{right}", path.display())
}

/// The format of timed lyrics: the one named by `--format`, else by the output's extension, else `default`.
pub fn timed_format(named: Option<Format>, output: Option<&Path>, default: Format) -> Result<Format> {
    let format = named.or_else(|| output.and_then(Format::of_path)).unwrap_or(default);
    check_extension(output, Content::Timed(format))?;
    Ok(format)
}

/// The form of a report: the one named by `--format`, else JSON for a `.json` output, else tab-separated text.
pub fn report_format(named: Option<Report>, output: Option<&Path>) -> Result<Report> {
    let is_json_file = output.is_some_and(|path| has_extension(path, &["json"]));
    let report = named.unwrap_or(if is_json_file { Report::Json } else { Report::Text });
    match report {
        Report::Text => check_extension(output, Content::Tsv)?,
        Report::Json => check_extension(output, Content::Json)?,
    }
    Ok(report)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_false_extension_is_refused() {
        let is_allowed = |name: &str, content| check_extension(Some(name.as_ref()), content).is_ok();
        for name in ["x.LRC", "x.elrc", "x.txt", "x", "take.2", "-", "/dev/null"] {
            assert!(is_allowed(name, Content::Timed(Format::EnhancedLrc)), "{name}");
        }
        for name in ["x.srt", "x.json", "x.mp3", "x.lrc.gz"] {
            assert!(!is_allowed(name, Content::Timed(Format::EnhancedLrc)), "{name}");
        }
        assert!(is_allowed("lyrics.index", Content::Model));
        assert!(!is_allowed("lyrics.txt", Content::Model));
    }

    #[test]
    fn an_extension_picks_the_format_unless_one_is_named() {
        let json = Some(Path::new("x.json"));
        assert_eq!(report_format(None, json).unwrap(), Report::Json);
        assert!(report_format(Some(Report::Text), json).is_err());
        assert_eq!(timed_format(None, json, Format::Lrc).unwrap(), Format::Json);
        assert!(timed_format(Some(Format::Srt), json, Format::Lrc).is_err());
    }
}
