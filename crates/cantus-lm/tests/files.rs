//! Files as people keep them give the clean file's model, or a message that names the cause.
#![cfg(feature = "files")]

use std::io::Write;

use cantus_lm::{FileError, Model, ModelParams, Stored, read_text};
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

const TEXT: &str = "frère Jacques\ndormez vous\n";

fn file(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn arpa(model: &Model) -> String {
    let mut bytes = Vec::new();
    model.write_arpa(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// A text in every form that is read.
fn forms(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let little_endian: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let (start, end) = text.as_bytes().split_at(text.len() / 2);
    let joined_members = [gzipped(start), gzipped(end)].concat();
    let packed = [gzipped(text.as_bytes()), gzipped(&little_endian), joined_members];
    [text.into(), marked.into_bytes(), little_endian, big_endian].into_iter().chain(packed).collect()
}

#[test]
fn every_form_gives_the_same_model() {
    let params = ModelParams::new(2);
    let model = params.fit(TEXT).unwrap();
    let expected = arpa(&model);
    for bytes in forms(TEXT) {
        assert_eq!(arpa(&params.fit(&read_text(file(&bytes)).unwrap()).unwrap()), expected);
    }
    let stored = model.to_bytes().unwrap();
    for bytes in forms(&expected).into_iter().chain([gzipped(&stored), stored]) {
        assert_eq!(arpa(&Model::open(file(&bytes)).unwrap()), expected);
    }
}

#[test]
fn failures_name_the_file_and_the_cause() {
    let refusal = |bytes: &[u8]| {
        let file = file(bytes);
        let error = Model::open(&file).unwrap_err();
        assert!(error.to_string().starts_with(file.path().to_str().unwrap()), "{error}");
        error
    };
    let packed = gzipped(arpa(&ModelParams::new(2).fit(TEXT).unwrap()).as_bytes());
    assert!(matches!(refusal(&packed[..packed.len() - 9]), FileError::Gzip { .. }));
    assert!(matches!(refusal(b"fr\xe8re"), FileError::NotText { .. }));
    assert!(matches!(refusal(b"l\0a\0"), FileError::NotText { .. }));
    assert!(matches!(refusal(TEXT.as_bytes()), FileError::Content { .. }));
    assert!(matches!(refusal(b"CANTUSLM"), FileError::Store(_)));
}
