//! What every command does with bad input and in bad surroundings.
#![cfg(target_os = "linux")]

pub mod common;
pub mod material;

use std::fs::{self, File};
use std::process::{Command, Stdio};

use common::{command, run};
use material::{assert_refused, material, output};
use tempfile::TempDir;

/// A quick use of each command, and an input that it names once.
const USES: [(&str, &str); 12] = [
    ("align low-1.wav lyrics/boat.txt", "lyrics/boat.txt"),
    ("align low-1.wav lyrics/boat.txt --format html", "low-1.wav"),
    ("features band.wav", "band.wav"),
    ("melody band.wav", "band.wav"),
    ("detect band.wav", "band.wav"),
    ("singer identify --model two.model band.wav", "two.model"),
    ("language identify band.wav", "band.wav"),
    ("transcribe low-1.wav --phones", "low-1.wav"),
    ("search query all.index --text row~your~boat", "all.index"),
    ("convert lyrics/lamb.LRC --format srt", "lyrics/lamb.LRC"),
    ("lm train song.txt", "song.txt"),
    ("score detect song.lab ./song.lab", "song.lab"),
];

fn material_with_models() -> TempDir {
    let folder = material();
    output(folder.path(), "singer train two.csv -o two.model");
    output(folder.path(), "search index lyrics -o all.index");
    folder
}

#[test]
fn bad_lists_and_texts_give_one_line_that_names_the_cause() {
    let folder = material();
    for (list, line, expected) in [
        (
            "path,label\nlow-1.wav,a\n\nlost.wav,b",
            "singer train",
            "bad.csv: line 4: there is no file lost.wav",
        ),
        ("path,label\nlow-1.wav,a\nsong.txt,b", "singer train", "line 3: song.txt"),
        ("path,label\nlow-1.wav,a\nlow-2.wav,A", "singer train", "every recording has the label a"),
        ("path,label\nlow-1.wav,a\nband.wav,b", "language train", "the recordings of b hold 0.0 s"),
        ("path,label\nlow-1.wav,vocal", "detect train", "the class instrumental"),
        ("path,label\nsilence.wav,?", "adapt", "no singing"),
        ("\n \n", "lm train", "no words"),
        ("\\data\\\nngram 1=1\n\\1-grams:\nx y", "lm prune", "bad.csv: line 4"),
    ] {
        fs::write(folder.path().join("bad.csv"), list).unwrap();
        assert_refused(folder.path(), &format!("{line} bad.csv -o out"), &[expected]);
        assert!(!folder.path().join("out").exists(), "{line}");
    }
}

#[test]
fn mistakes_in_the_arguments_are_named() {
    let folder = material_with_models();
    for (line, expected) in [
        ("align song.txt song.mp3", "order of the arguments"),
        ("search query song.mp3 all.index", "song.mp3: it is audio"),
        ("align song.mp3 lyrics", "lyrics: it is a folder"),
        ("detect lyrics", "lyrics: it is a folder"),
        ("melody absent.mp3", "absent.mp3: there is no such file"),
        ("search index song.txt -o out", "song.txt: it is not a folder"),
        ("score detect song.lab song.lab -o absent/out", "its folder does not exist"),
        ("align - -", "only one input"),
    ] {
        assert_refused(folder.path(), line, &[expected]);
    }
}

#[test]
fn every_command_survives_a_closed_pipe_and_a_full_disk() {
    let folder = material_with_models();
    let folder = folder.path();
    for (line, _) in USES {
        let mut unread = command(folder, line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        drop(unread.stdout.take());
        assert!(unread.wait().unwrap().success(), "{line} with a closed pipe");
        let (ok, _, error) = run(folder, &format!("{line} -o /dev/full"));
        assert!(!ok && error.contains("free space"), "{line} on a full disk: {error}");
    }
}

#[test]
fn every_command_reads_standard_input_and_appends_to_standard_output() {
    let folder = material_with_models();
    let folder = folder.path();
    let log = folder.join("log");
    for ((line, input), target) in USES.into_iter().zip(["-", "/dev/stdout"].into_iter().cycle()) {
        let expected = command(folder, line).output().unwrap().stdout;
        fs::write(&log, "old").unwrap();
        let mut piped = command(folder, &format!("{} -o {target}", line.replacen(input, "-", 1)));
        piped.stdin(File::open(folder.join(input)).unwrap());
        piped.stdout(File::options().append(true).open(&log).unwrap());
        assert!(piped.output().unwrap().status.success(), "{line}");

        let logged = fs::read(&log).unwrap();
        let result = logged.strip_prefix(b"old").unwrap();
        // A page's title is the name of its audio file.
        if line.ends_with("html") {
            assert!(result.len().abs_diff(expected.len()) < 100, "{line}");
        } else if let Some(after_name) = expected.strip_prefix(input.as_bytes()) {
            assert_eq!(result, [b"-", after_name].concat(), "{line}");
        } else {
            assert_eq!(result, expected, "{line}");
        }
    }
}

#[test]
fn no_command_replaces_an_input_or_writes_under_a_false_extension() {
    let folder = material_with_models();
    let folder = folder.path();
    for (line, input) in USES {
        let old = fs::read(folder.join(input)).unwrap();
        assert_refused(folder, &format!("{line} -o ./{input}"), &[input]);
        assert_eq!(fs::read(folder.join(input)).unwrap(), old, "{line}");
        assert_refused(folder, &format!("{line} -o out.pdf"), &["out.pdf"]);
    }
    std::os::unix::fs::symlink("song.txt", folder.join("link")).unwrap();
    for line in ["adapt sung.csv -o link", "lm train song.txt -o link", "search index . -o link"] {
        assert_refused(folder, line, &["also an input"]);
    }
    for (line, input) in [
        ("singer train two.csv", "low-1.wav"),
        ("language train two.csv", "two.csv"),
        ("detect train labelled.csv", "song.lab"),
        ("search index lyrics", "lyrics/boat.txt"),
    ] {
        assert_refused(folder, &format!("{line} -o {input}"), &[input]);
    }
}

#[test]
fn a_killed_command_leaves_the_old_file_and_nothing_else() {
    let folder = common::scratch();
    let folder = folder.path();
    fs::write(folder.join("voice.wav"), "old").unwrap();
    let separate = command(folder, "separate song.mp3 --method azimuth --vocals voice.wav");
    // The limit on a file's size kills the command in the middle of a write.
    let mut shell = Command::new("sh");
    shell.current_dir(folder).args(["-c", "ulimit -c 0; ulimit -f 50; exec \"$@\"", "sh"]);
    shell.arg(separate.get_program()).args(separate.get_args());
    assert_eq!(shell.status().unwrap().code(), None);
    assert_eq!(fs::read(folder.join("voice.wav")).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 3);
}

#[test]
fn two_commands_that_write_one_file_leave_a_whole_one() {
    let folder = common::scratch();
    let folder = folder.path();
    let start = || command(folder, "features song.mp3 -o shared.npy").spawn().unwrap();
    for mut child in [start(), start()] {
        assert!(child.wait().unwrap().success());
    }
    let expected = command(folder, "features song.mp3").output().unwrap().stdout;
    assert_eq!(fs::read(folder.join("shared.npy")).unwrap(), expected);
}
