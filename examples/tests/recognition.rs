//! Transcription and adaptation, through their commands.

pub mod common;
pub mod material;

use std::fs;

use common::run;
use material::{figure, material, output};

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
