//! Detection, singers and languages, through their commands.

pub mod common;
pub mod material;

use std::fs;

use material::{column, figure, material, output};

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
