//! Lists, labels and predictions: as people save them, and damaged at random.

#[path = "../../cantus/tests/mutation/mod.rs"]
mod mutation;

use std::path::Path;

use cantus_collection::score::Task;
use cantus_collection::{parse_labels, parse_list};

fn fuzz(name: &str, sample: &str, read: impl Fn(&str)) {
    mutation::fuzz(name, sample.as_bytes(), 1500, |bytes| read(&String::from_utf8_lossy(bytes)));
}

#[test]
fn no_text_panics_or_takes_much_memory() {
    fuzz("labels", "start\tend\n0.5\t2\tvocal\n\\\t100\t200\n2,0;3,5;Instrumental\n", |text| {
        drop(parse_labels(text).map(|own| own.sampled(0.0, 0.1, 50)))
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
        fuzz("predictions", sample, |text| {
            std::fs::write(file.path(), text).unwrap();
            let figures = task.score(&[[file.path().into(), file.path().into()]]);
            assert!(figures.into_iter().flatten().all(|(_, value)| !value.is_nan()));
        });
    }
}

#[test]
fn lists_read_alike_however_they_were_saved() {
    let read = |text: &str| {
        parse_list(text, Path::new("in/list.csv"), None)
            .map(|rows| rows.into_iter().map(|row| (row.path, row.label)).collect::<Vec<_>>())
    };
    let expected =
        [("in/a b.wav", "Ann"), ("in/more/c.mp3", "Ann")].map(|(path, label)| (path.into(), label.into()));
    for text in [
        "path,label\na b.wav,Ann\nmore/c.mp3,Ann",
        "My singers;;\r\n;;\r\nLABEL;Note;Path\r\nAnn ;x, y;\"a b.wav\"\r\n\r\nANN;;more\\c.mp3\r\n;;\r\n",
        "a b.wav\tAnn\rmore/c.mp3\tann\r",
    ] {
        assert_eq!(read(text).unwrap(), expected, "{text}");
    }
    for (text, problem) in [
        ("path,label\n\na.wav,", "line 3"),
        ("path,label\na.wav,Doe, Jo", "quotes"),
        ("name,who\nx,y", "path,label"),
        ("path,label", "no files"),
    ] {
        assert!(read(text).unwrap_err().to_string().contains(problem), "{text}");
    }
}

#[test]
fn labels_read_alike_however_they_were_saved() {
    let clean = parse_labels("0.500\t2.000\tvocal\n2.000\t3.500\tinstrumental\n").unwrap();
    assert_eq!(parse_labels(&clean.to_labels()).unwrap(), clean);
    for text in [
        "Take 2\n\nStart;End;Label\r\n0,5;2;Vocal\r\n2;3,5;No-Vocal\r\n",
        "5e-1 2 sing\n2 2 marker\n2 3.5 nosing",
        "0.5,2,\"voice\"\r2, 3.5, music",
    ] {
        assert_eq!(parse_labels(text).unwrap(), clean, "{text}");
    }
    assert_eq!(clean.sampled(0.25, 0.5, 6), [false, true, true, true, false, false]);
    assert!(parse_labels("0\t1\tvocal\n1\t2\tchorus").unwrap_err().to_string().starts_with("line 2"));
}

#[test]
fn predictions_for_files_of_one_name_are_told_apart_by_their_folders() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, row: fn(usize) -> String| {
        std::fs::write(folder.path().join(name), (0..20_000).map(row).collect::<String>()).unwrap();
        folder.path().join(name)
    };
    let reference = write("right.csv", |song| format!("{song}/vocals.wav,{}\n", song % 2));
    let estimate = write("found.csv", |song| format!("/far/away/{song}/Vocals.mp3,{}\n", (song % 4).min(1)));
    assert_eq!(Task::Identify.score(&[[reference, estimate]]).unwrap()[0], ("accuracy".into(), 0.75));
}

#[test]
fn a_namesake_in_another_folder_earns_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let first_figure = |task: Task, texts: [&str; 2]| {
        let pair = ["right.csv", "found.csv"].map(|name| folder.path().join(name));
        pair.iter().zip(texts).for_each(|(path, text)| std::fs::write(path, text).unwrap());
        task.score(&[pair]).unwrap()[0].1
    };
    assert_eq!(first_figure(Task::Identify, ["a/1.wav,en\nb/1.wav,en", "/far/a/1.wav,en"]), 0.5);
    for (found, top_1) in [("/far/Hymns/1.txt", 1.0), ("./1.lrc", 1.0), ("hymns\\1", 1.0), ("pop/1.txt", 0.0)]
    {
        assert_eq!(
            first_figure(Task::Search, ["q.wav,hymns/1.txt", &format!("q.wav,{found}")]),
            top_1,
            "{found}"
        );
    }
}
