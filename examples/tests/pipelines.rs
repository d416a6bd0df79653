//! What every command does with bad input and in bad surroundings.

pub mod common;
pub mod material;

use std::fs;

use common::{command, run};
use material::{material, output};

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
        let (ok, _, error) = run(folder.path(), &format!("{line} bad.csv -o out"));
        assert!(
            !ok && error.lines().count() == 1
                && error.contains(expected)
                && !folder.path().join("out").exists(),
            "{list}: {error}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn every_command_survives_its_surroundings() {
    use std::process::Stdio;
    let folder = material();
    let folder = folder.path();
    ["singer train two.csv -o two.model", "search index lyrics -o all.index"]
        .into_iter()
        .for_each(|line| drop(output(folder, line)));
    let lines = [
        ("align low-1.wav lyrics/boat.txt", "lyrics/boat.txt"),
        ("features band.wav", "band.wav"),
        ("melody band.wav", "band.wav"),
        ("detect band.wav", "band.wav"),
        ("singer identify --model two.model band.wav", "two.model"),
        ("language identify band.wav", "band.wav"),
        ("transcribe low-1.wav --phones", "low-1.wav"),
        ("search query all.index --text row~your~boat", "all.index"),
        ("lm train song.txt", "song.txt"),
        ("score detect song.lab song.lab", "song.lab"),
    ];
    for (line, input) in lines {
        let mut unread = command(folder, line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        drop(unread.stdout.take());
        assert!(unread.wait().unwrap().success(), "{line} with a closed pipe");
        let (ok, _, error) = run(folder, &format!("{line} -o /dev/full"));
        assert!(!ok && error.contains("free space"), "{line} on a full disk: {error}");
        let (old, (ok, _, error)) =
            (fs::read(folder.join(input)).unwrap(), run(folder, &format!("{line} -o ./{input}")));
        assert!(
            !ok && error.contains("also an input") && fs::read(folder.join(input)).unwrap() == old,
            "{line}: {error}"
        );
    }
    for line in [
        "singer train two.csv -o low-1.wav",
        "language train two.csv -o two.csv",
        "detect train labelled.csv -o song.lab",
        "adapt sung.csv -o song.txt",
        "search index lyrics -o lyrics/boat.txt",
    ] {
        assert!(run(folder, line).2.contains("also an input"), "{line}");
    }

    // The limit on a file's size kills the command in the middle of a write.
    let (line, count) =
        ("separate song.mp3 --method azimuth --vocals song.txt", || fs::read_dir(folder).unwrap().count());
    let (files, killed) = (count(), command(folder, line));
    let mut shell = std::process::Command::new("sh");
    shell
        .current_dir(folder)
        .args(["-c", "ulimit -c 0; ulimit -f 50; exec \"$@\"", "sh"])
        .arg(killed.get_program())
        .args(killed.get_args());
    assert_eq!(shell.status().unwrap().code(), None);
    assert!(count() == files && fs::read_to_string(folder.join("song.txt")).unwrap().starts_with("Twinkle"));

    let both = [(); 2].map(|()| command(folder, "features song.mp3 -o shared.npy").spawn().unwrap());
    assert!(both.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(
        fs::read(folder.join("shared.npy")).unwrap(),
        command(folder, "features song.mp3").output().unwrap().stdout
    );
}
