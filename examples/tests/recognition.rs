//! Transcription and adaptation, through their commands.

pub mod common;
pub mod material;

use std::fs::{self, File};

use cantus::lyrics::Phone;
use cantus::transcribe::Transcript;
use cantus::{Format, TimedLyrics};
use common::{command, run};
use material::{figure, material, output};

#[test]
fn the_song_is_transcribed_and_its_band_is_not() {
    let folder = material();
    let folder = folder.path();
    output(folder, "lm train song.txt --order 2 -o own.arpa");
    assert!(output(folder, "lm perplexity own.arpa song.txt --format json").contains("\"oov_rate\":0.0"));
    // Each floor is one word under what was measured. Accuracy counts insertions too.
    // The demo's voice is synthetic, and harder to recognise than a real one.
    for (options, min_correct, min_accuracy) in [
        ("--lyrics song.txt", 0.78, 0.56),
        ("--lm own.arpa", 0.71, 0.34),
        ("--vocabulary song.txt", 0.5, 0.12),
        ("--threads 1", 0.12, -0.16),
    ] {
        output(folder, &format!("transcribe song.mp3 -o found.txt {options}"));
        let [correct, accuracy] =
            ["correct", "accuracy"].map(|name| figure(folder, "transcribe song.txt found.txt", name));
        assert!(correct >= min_correct && accuracy >= min_accuracy, "{options}: {correct} {accuracy}");
    }

    let phones = output(folder, "transcribe low-1.wav --phones --model gmm");
    assert!(phones.len() > 20);
    assert!(phones.split_whitespace().all(|name| Phone::from_name(name).is_some()));

    let (succeeded, printed, note) = run(folder, "transcribe band.wav");
    assert!(succeeded && printed.is_empty() && note.contains("nobody sings"));
    assert!(output(folder, "transcribe band.wav --format vtt").starts_with("WEBVTT"));
}

#[test]
fn a_transcript_has_the_format_that_its_name_says() {
    let folder = material();
    let folder = folder.path();
    let transcribe = "transcribe low-1.wav --lyrics song.txt";
    let transcript: Transcript =
        serde_json::from_str(&output(folder, &format!("{transcribe} --n-best 3"))).unwrap();
    assert_eq!(transcript.passages[0].readings.len(), 3);
    assert!(transcript.tokens().all(|word| word.end > word.start));
    let first_start = transcript.tokens().next().unwrap().start;

    for (name, format) in [("x.lrc", Format::Lrc), ("x.SRT", Format::Srt), ("x.ttml", Format::Ttml)] {
        output(folder, &format!("{transcribe} -o {name}"));
        let text = fs::read_to_string(folder.join(name)).unwrap();
        assert_eq!(Format::of_text(&text), Some(format));
        let timed = TimedLyrics::parse(&text).unwrap();
        assert_eq!(
            timed.lines.iter().map(|line| line.text() + "\n").collect::<String>(),
            transcript.to_text()
        );
        assert!((timed.lines[0].start - first_start).abs() < 0.011, "{text}");
    }

    let mut piped = command(folder, "transcribe - --lyrics song.txt -o -");
    let printed = piped.stdin(File::open(folder.join("low-1.wav")).unwrap()).output().unwrap().stdout;
    assert_eq!(String::from_utf8(printed).unwrap(), transcript.to_text());

    for (options, cause) in [
        ("-o y.lrc --format text", "not in the .lrc format"),
        ("-o y.json --format srt", "not in the .json format"),
        ("-o y.pdf", "not in the .pdf format"),
        ("-o y.lrc --n-best 2", "only JSON"),
        ("--grammar-scale 1e9", "grammar scale"),
    ] {
        let (succeeded, _, error) = run(folder, &format!("{transcribe} {options}"));
        assert!(!succeeded && error.contains(cause), "{options}: {error}");
    }
    assert!(!folder.join("y.lrc").exists());
    assert!(run(folder, "transcribe song.txt --lyrics song.mp3").2.contains("order of the arguments"));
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
fn adapting_to_an_unlike_recording_leaves_the_song_no_worse() {
    let folder = material();
    let folder = folder.path();
    // The demo at 60% of its speed is a voice and a band like no other.
    let song = cantus::audio::read(folder.join("song.mp3")).unwrap();
    let slow = cantus::Audio::new(song.samples().to_vec(), song.channels(), song.rate() * 6 / 10).unwrap();
    slow.write_wav(File::create(folder.join("slow.wav")).unwrap()).unwrap();
    fs::write(folder.join("one.csv"), "path,label\nslow.wav,?\n").unwrap();

    let (succeeded, _, note) = run(folder, "adapt one.csv -o guarded");
    assert!(succeeded && note.contains("guarded: "), "{note}");
    output(folder, "adapt one.csv -o unguarded --pass cmllr --pass map");
    let [before, guarded, unguarded] = ["gmm", "guarded", "unguarded"].map(|model| {
        output(folder, &format!("align song.mp3 song.txt --model {model} -o found.json"));
        figure(folder, "align words.tsv found.json", "within_0.3_s")
    });
    assert!(guarded >= before && unguarded < before, "{before} {guarded} {unguarded}");

    for (options, cause) in [
        ("-o - --group-by label", "standard output"),
        ("-o x.json", "not in the .json format"),
        ("-o x --model neural", "neural: only Gaussian mixtures"),
    ] {
        let (succeeded, _, error) = run(folder, &format!("adapt one.csv {options}"));
        assert!(!succeeded && error.contains(cause), "{options}: {error}");
    }
}
