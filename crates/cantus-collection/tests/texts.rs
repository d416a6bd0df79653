//! Lists, labels and predictions: as people save them, and damaged at random.

#[path = "../../cantus/tests/mutation/mod.rs"]
mod mutation;

use std::path::{Path, PathBuf};

use cantus_collection::score::{Scorer, Task, pairs};
use cantus_collection::{Error, parse_labels, parse_list};

fn fuzz(name: &str, sample: &str, read: impl Fn(&str)) {
    mutation::fuzz(name, sample.as_bytes(), 1500, |bytes| read(&String::from_utf8_lossy(bytes)));
}

#[test]
fn no_text_panics_or_takes_much_memory() {
    fuzz("labels", "start\tend\n0.5\t2\tvocal\n\\\t100\t200\n2,0\t3,5\tInstrumental\n", |text| {
        drop(parse_labels(text).map(|segments| segments.sampled(0.0, 0.1, 50)))
    });
    fuzz("list", "My list\nPath;Label;Sex\n\"a;b.wav\";Ann;f\nc.mp3;Bo;m\n", |text| {
        drop(parse_list(text, Path::new("list.csv"), Some("sex")))
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    let samples = [
        (Task::Align, "word,start\na,1.5\nb,2"),
        (Task::Melody, "0,220\n0.01,-220\n0.02,0"),
        (Task::Search, "a.wav\tb.txt\t3\n"),
    ];
    for (task, sample) in samples {
        let pairs = pairs(task, file.path(), file.path()).unwrap();
        fuzz("predictions", sample, |text| {
            std::fs::write(file.path(), text).unwrap();
            if let Ok(figures) = Scorer::new(task).score(&pairs) {
                assert!(figures.values.iter().all(|(_, value)| !value.is_nan()));
            }
        });
    }
}

fn read_rows(text: &str) -> Result<Vec<(PathBuf, String)>, Error> {
    let rows = parse_list(text, Path::new("in/list.csv"), None)?;
    Ok(rows.into_iter().map(|row| (row.path, row.label)).collect())
}

#[test]
fn lists_read_alike_however_they_were_saved() {
    let expected = [("in/a b.wav".into(), "Ann".into()), ("in/more/c.mp3".into(), "Ann".into())];
    for text in [
        "path,label\na b.wav,Ann\nmore/c.mp3,Ann",
        "My singers;;\r\n;;\r\nLABEL;Note;Path\r\nAnn ;x, y;\"a b.wav\"\r\n\r\nANN;;more\\c.mp3\r\n;;\r\n",
        "a b.wav\tAnn\rmore/c.mp3\tann\r",
        "sep=|\npath|label|note\na b.wav|Ann|\"two\nlines\"\nmore/c.mp3|Ann|",
    ] {
        assert_eq!(read_rows(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn a_bad_list_is_refused_with_its_line() {
    for (text, problem) in [
        ("path,label\n\na.wav,", "line 3"),
        ("path,label\na.wav,Doe, Jo", "quotes"),
        ("path,label\na.wav,\"Ann\nb.wav,Bo", "line 2: a quote"),
        ("name,who\nx,y", "path,label"),
        ("path,label", "no files"),
    ] {
        let message = read_rows(text).unwrap_err().to_string();
        assert!(message.contains(problem), "{text}: {message}");
    }
}

#[test]
fn labels_read_alike_however_they_were_saved() {
    let clean = parse_labels("0.500\t2.000\tvocal\n2.000\t3.500\tinstrumental\n").unwrap();
    assert_eq!(parse_labels(&clean.to_labels()).unwrap(), clean);
    assert_eq!(clean.sampled(0.25, 0.5, 6), [false, true, true, true, false, false]);
    for text in [
        "Take 2\n\nStart;End;Label\r\n0,5;2;Vocal\r\n2;3,5;No-Vocal\r\n",
        "5e-1 2 sing\n2 2 marker\n2 3.5 no vocal",
        "0.5,2,\"voice\"\r2, 3.5, music",
        "0,5 2\n\\\t100\t200\n2\t0:03,5\tmusic",
        ",Label,End (s),Start (s),Note\n0,vocal,2,0.5,soft\n1,music,3.5,2,",
    ] {
        assert_eq!(parse_labels(text).unwrap(), clean, "{text}");
    }
}

#[test]
fn bad_labels_are_refused_with_their_line() {
    for (text, problem) in [
        ("0\t1\tvocal\n1\t2\tchorus", "line 2: the label \"chorus\""),
        ("0\t1\tvocal\n\n3\t2\tvocal", "line 3: it ends before"),
        ("0\tone\tvocal\n1\t2\tvocal\n2\t3\tvocal", "line 1: expected a start"),
        ("Twinkle twinkle\nlittle star", "line 2: expected a start"),
    ] {
        let message = parse_labels(text).unwrap_err().to_string();
        assert!(message.starts_with(problem), "{text}: {message}");
    }
}
