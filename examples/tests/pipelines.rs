//! Detection, identification, transcription, search, adaptation and scoring, through their commands.

mod common;

use std::fs;
use std::path::Path;

use cantus::Audio;
use common::{command, run};
use tempfile::TempDir;

/// The demo, its parts, the same played faster as another singer, its band alone, silence, and lists of them.
fn material() -> TempDir {
    let (folder, song) =
        (common::scratch(), cantus::audio::read("demo/song.mp3").unwrap().resampled(16_000).unwrap());
    let write = |name: &str, samples: &[f32], rate| {
        Audio::new(samples.to_vec(), song.channels(), rate)
            .unwrap()
            .write_wav(fs::File::create(folder.path().join(name)).unwrap())
            .unwrap()
    };
    let part =
        |from: usize, to: usize| &song.samples()[from * 1600 * song.channels()..to * 1600 * song.channels()];
    for (name, rate) in [("low", 16_000), ("high", 19_000), ("deep", 13_500)] {
        write(&format!("{name}-1.wav"), part(40, 120), rate);
        write(&format!("{name}-2.wav"), part(120, 200), rate);
    }
    write("band.wav", part(0, 36), 16_000);
    write("silence.wav", &[0.0; 32_000], 16_000);
    fs::create_dir(folder.path().join("lyrics")).unwrap();
    let words = fs::read_to_string("demo/words.tsv").unwrap();
    for (name, text) in [
        ("two.csv", "path,label\nlow-1.wav,Lo\nhigh-1.wav,=Hi\n"),
        ("third.csv", "path,label\ndeep-1.wav,Deep\n"),
        ("sung.csv", "path,label,sex\nsong.mp3,song.txt,m\nlow-2.wav,?,\n"),
        ("labelled.csv", "path,label\nsong.mp3,song.lab\nband.wav,instrumental\n"),
        ("song.lab", "0\t4\tinstrumental\n4\t27.8\tvocal\n"),
        ("words.tsv", &words),
        ("lyrics/star.txt", include_str!("../demo/lyrics.txt")),
        ("lyrics/boat.txt", "Row, row, row your boat\nGently down the stream"),
        ("lyrics/lamb.LRC", "[00:01.00]Mary had a little lamb\n[00:03.00]Its fleece was white as snow"),
        ("lyrics/empty.txt", ""),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[track_caller]
fn output(folder: &Path, line: &str) -> String {
    let (ok, printed, error) = run(folder, line);
    assert!(ok, "{line}: {error}");
    printed
}

fn column(rows: &str, index: usize) -> Vec<&str> {
    rows.lines().map(|row| row.split('\t').nth(index).unwrap()).collect()
}

#[track_caller]
fn figure(folder: &Path, arguments: &str, name: &str) -> f64 {
    serde_json::from_str::<serde_json::Value>(&output(folder, &format!("score {arguments} --format json")))
        .unwrap()[name]
        .as_f64()
        .unwrap()
}

#[test]
fn singing_is_detected_by_the_shipped_and_by_trained_models() {
    let folder = material();
    let folder = folder.path();
    assert_eq!(output(folder, "detect silence.wav"), "0.000\t1.000\tinstrumental\n");
    assert_eq!(column(&output(folder, "detect band.wav"), 2), ["instrumental"]);
    output(folder, "detect train labelled.csv -o best.model");
    output(folder, "detect train labelled.csv -o paper.model --preset paper --classifier svm");
    for model in ["", " --model best.model", " --model paper.model"] {
        output(folder, &format!("detect song.mp3 -o found.txt{model}"));
        assert!(figure(folder, "detect song.lab found.txt", "accuracy") > 0.85, "{model}");
    }
}

#[test]
fn singers_are_learned_added_and_named() {
    let folder = material();
    let folder = folder.path();
    output(folder, "singer train two.csv -o two.model --threads 1");
    output(folder, "singer train two.csv -o again.model --threads 3");
    assert_eq!(fs::read(folder.join("two.model")).unwrap(), fs::read(folder.join("again.model")).unwrap());
    let before =
        output(folder, "singer identify --model two.model low-2.wav high-2.wav band.wav silence.wav");
    assert_eq!(column(&before, 1), ["Lo", "'=Hi", "none", "none"]);
    output(folder, "singer add third.csv --model two.model -o two.model");
    let after = output(folder, "singer identify --model two.model high-2.wav deep-2.wav --top 3");
    assert!(
        after.starts_with(before.lines().nth(1).unwrap())
            && column(&after, 1)[1] == "Deep"
            && column(&after, 6).len() == 2,
        "{after}"
    );
    assert_eq!(
        column(&output(folder, "singer identify --model two.model low-2.wav --threshold 99"), 1),
        ["unknown"]
    );
    output(folder, "singer train two.csv -o paper.model --preset paper");
    output(folder, "singer identify --model paper.model high-1.wav low-1.wav -o found.tsv");
    assert_eq!(figure(folder, "singer two.csv found.tsv", "accuracy"), 1.0);
}

#[test]
fn languages_are_named_and_learned_from_audio_and_text() {
    let folder = material();
    let folder = folder.path();
    assert_eq!(column(&output(folder, "language identify song.mp3 band.wav"), 1), ["en", "none"]);
    fs::write(folder.join("es.txt"), "La luna baila sobre el río y canta con la voz del mar").unwrap();
    fs::write(folder.join("mixed.csv"), "path,label\nes.txt,es\nlow-1.wav,mine\n").unwrap();
    output(folder, "language train mixed.csv -o phones.model");
    assert_eq!(column(&output(folder, "language identify --model phones.model song.mp3"), 1), ["mine"]);
    output(
        folder,
        "language train two.csv -o paper.model --preset paper --segmentation --drop-onsets --azimuth --speech-band",
    );
    assert_eq!(
        column(&output(folder, "language identify --model paper.model low-1.wav silence.wav"), 1),
        ["Lo", "none"]
    );
}

#[test]
fn the_song_is_transcribed_and_its_band_is_not() {
    let folder = material();
    let folder = folder.path();
    output(folder, "lm train song.txt --order 2 -o own.arpa");
    assert!(output(folder, "lm perplexity own.arpa song.txt --format json").contains("\"oov_rate\":0.0"));
    // The demo's voice is synthetic, and harder to recognise than a real one.
    for (options, least) in [
        ("--lyrics song.txt", 0.5),
        ("--lm own.arpa", 0.4),
        ("--vocabulary song.txt", 0.3),
        ("--threads 1", 0.1),
    ] {
        output(folder, &format!("transcribe song.mp3 -o found.txt {options}"));
        assert!(
            figure(folder, "transcribe song.txt found.txt", "correct") >= least,
            "{options}: {:?}",
            fs::read_to_string(folder.join("found.txt"))
        );
    }
    let phones = output(folder, "transcribe low-1.wav --phones --model gmm");
    assert!(
        phones.len() > 20
            && phones.split_whitespace().all(|name| cantus::lyrics::Phone::from_name(name).is_some())
    );
    let transcript: cantus::transcribe::Transcript =
        serde_json::from_str(&output(folder, "transcribe song.mp3 --n-best 3")).unwrap();
    assert!(
        transcript.passages[0].readings.len() == 3
            && transcript.tokens().all(|word| word.start > 3.5 && word.end > word.start)
    );
    let (ok, printed, note) = run(folder, "transcribe band.wav");
    assert!(ok && printed.is_empty() && note.contains("nobody sings"));
}

#[test]
fn songs_are_found_from_singing_and_from_text() {
    let folder = material();
    let folder = folder.path();
    assert!(run(folder, "search index lyrics -o all.index").2.contains("empty.txt"));
    assert!(output(folder, "search query all.index low-2.wav --lines").starts_with("lyrics/star.txt\t"));
    assert_eq!(
        column(&output(folder, "search query all.index --text its~fleas~was~white --lines"), 2),
        ["Its fleece was white as snow"]
    );
    assert_eq!(
        output(folder, "search query all.index --text little~LAMB --bag-of-words"),
        "lyrics/lamb.LRC\t2.000\nlyrics/star.txt\t1.000\n"
    );
    for (query, expected) in [("silence.wav", "no singing"), ("--text purple~elephants~juggle", "no lyrics")]
    {
        let (ok, printed, note) = run(folder, &format!("search query all.index {query}"));
        assert!(ok && printed.is_empty() && note.contains(expected), "{query}: {printed}");
    }
    fs::create_dir(folder.join("more")).unwrap();
    fs::write(folder.join("more/new.txt"), "Purple elephants juggle").unwrap();
    output(folder, "search index more --add-to all.index -o all.index");
    for (query, name) in [("purple~elephants~juggle", "more/new.txt"), ("down~the~stream", "lyrics/boat.txt")]
    {
        assert_eq!(
            output(folder, &format!("search query all.index --text {query}")),
            format!("{name}\t1.000\n")
        );
    }
}

#[test]
fn an_adapted_model_aligns_its_singer_better() {
    let folder = material();
    let folder = folder.path();
    output(folder, "adapt sung.csv -o mine --group-by sex");
    let [before, common, own] = ["gmm", "mine", "mine-m"].map(|model| {
        output(folder, &format!("align song.mp3 song.txt --model {model} -o found.json"));
        figure(folder, "align words.tsv found.json", "within_0.3_s")
    });
    assert!(common > before && own > before, "{before} {common} {own}");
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
