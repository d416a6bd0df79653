//! Predictions in files, with their right scores.

use std::fs;

use approx::assert_abs_diff_eq;
use cantus_collection::Error;
use cantus_collection::score::{Figures, Scorer, Task, pairs};

/// Scores a folder of references against one of estimates. Each file is a name and a text.
fn score_folders(
    task: Task,
    references: &[(&str, &str)],
    estimates: &[(&str, &str)],
) -> Result<Figures, Error> {
    let folders = [references, estimates].map(|files| {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        folder
    });
    Scorer::new(task).score(&pairs(task, folders[0].path(), folders[1].path())?)
}

fn score(task: Task, reference: &str, estimate: &str) -> Result<Figures, Error> {
    score_folders(task, &[("song.txt", reference)], &[("song.txt", estimate)])
}

#[track_caller]
fn assert_figure(figures: &Figures, name: &str, expected: f64) {
    assert_abs_diff_eq!(figures.get(name).unwrap(), expected, epsilon = 1e-9);
}

#[test]
fn onsets_read_alike_in_every_form() {
    for estimate in [
        "1.5\n2\n3.25",
        "Take 2\n1.5,1.9\n2,3\n3.25,4",
        "word\tstart\n\"Hello\t1.5\n1999\t2\nstart\t3.25",
        "Word onsets\nend;Word_Start\n1,9;1,5\n3;2\n4;3,25",
        "start\n1,5\n2\n3,25",
        "1.5, 1.9\n2, 3\n3.25, 4",
        "# start end\n1.5 ; 1.9\n2 ; 3\n3.25 ; 4",
        "[00:01.50]<00:01.50>Row <00:02.00>your <00:03.25>boat<00:04.00>",
        r#"{"lines": [{"sung": false, "words": [{"start": 0}]}, {"words": [{"start": 1.5}, {"start": 2}, {"start": 3.25}]}]}"#,
    ] {
        assert_figure(&score(Task::Align, "1.5\n2\n4", estimate).unwrap(), "mean_error", 0.25);
    }
    assert!(score(Task::Align, "1\n2", "1,5\n2,25").unwrap_err().to_string().contains("one number or two"));
}

#[test]
fn missing_times_are_refused() {
    for (estimate, problem) in [("[00:01.00]Row your", "no times for its words"), ("1\n#DIV/0!\n2", "line 2")]
    {
        let message = score(Task::Align, "1\n2", estimate).unwrap_err().to_string();
        assert!(message.contains(problem), "{message}");
    }
}

#[test]
fn the_stamps_of_a_timed_transcript_are_not_words() {
    for estimate in ["[00:01.00]Row your boat", "1\n00:00:01,000 --> 00:00:03,000\nRow your boat"] {
        assert_figure(&score(Task::Transcribe, "row your boat", estimate).unwrap(), "error_rate", 0.0);
    }
}

#[test]
fn a_transcript_is_scored_as_it_stands() {
    let figures = score(
        Task::Transcribe,
        "written by the stars\ni don't mind",
        "Written by the stars\nI don’t mind (x2)",
    );
    let figures = figures.unwrap();
    assert_figure(&figures, "tokens", 8.0);
    assert_figure(&figures, "insertions", 1.0);
    assert_figure(&figures, "error_rate", 1.0 / 8.0);
}

#[test]
fn the_references_language_decides_where_words_split() {
    let figures =
        score(Task::Transcribe, "je chante l'amour et la nuit", "je chante amour et la nuit").unwrap();
    assert_figure(&figures, "deletions", 1.0);
    assert_figure(&figures, "substitutions", 0.0);
}

#[test]
fn a_song_with_two_lyrics_files_counts_once() {
    let references = [("Café.txt", "one two"), ("Café.words.txt", "one\ntwo"), ("other.words.txt", "three")];
    let estimates = [("CAFE\u{301}.txt", "one"), ("other.txt", "three")];
    let figures = score_folders(Task::Transcribe, &references, &estimates).unwrap();
    assert_figure(&figures, "tokens", 3.0);
    assert_figure(&figures, "deletions", 1.0);
}

#[test]
fn phones_are_compared_with_htks_weights() {
    let figures = score(Task::Phones, "AA B K", "K D EH").unwrap();
    assert_figure(&figures, "correct", 1.0 / 3.0);
    assert_figure(&figures, "insertions", 2.0);
}

#[test]
fn predictions_for_files_of_one_name_are_told_apart_by_their_folders() {
    let reference: String = (0..20_000).map(|song| format!("{song}/vocals.wav,{}\n", song % 2)).collect();
    let estimate: String =
        (0..20_000).map(|song| format!("/far/{song}/Vocals.mp3,{}\n", (song % 4).min(1))).collect();
    assert_figure(&score(Task::Identify, &reference, &estimate).unwrap(), "accuracy", 0.75);
}

#[test]
fn a_namesake_in_another_folder_earns_nothing() {
    let figures = score(Task::Identify, "a/1.wav,en\nb/1.wav,en", "/far/a/1.wav,en").unwrap();
    assert_figure(&figures, "accuracy", 0.5);
    for (found, top_1) in [("/far/Hymns/1.txt", 1.0), ("./1.lrc", 1.0), ("hymns\\1", 1.0), ("pop/1.txt", 0.0)]
    {
        let figures = score(Task::Search, "q.wav,hymns/1.txt", &format!("q.wav,{found}")).unwrap();
        assert_figure(&figures, "top_1", top_1);
    }
}
