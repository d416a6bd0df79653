//! Alignment of score matrices whose true times are known exactly.
#![cfg(all(feature = "align", feature = "models"))]

use cantus::lyrics::Phone;
use cantus::ndarray::Array2;
use cantus::{Aligner, Error, Heard, Language, Lyrics, Options, Pin, TimedLyrics};

const FRAME: f64 = 0.02;
const SONG: [&str; 4] = ["row your boat", "gently down the stream", "merrily we sing", "life is but a dream"];

fn peaked(best: &[usize], classes: usize) -> Array2<f32> {
    Array2::from_shape_fn(
        (best.len(), classes),
        |(frame, class)| if class == best[frame] { 0.0 } else { -6.0 },
    )
}

/// Phone scores for lines sung a second apart with 0.1 s to a phone, and the start of each word.
fn sing(lines: &[&str]) -> (Heard, Vec<f64>) {
    let pronouncer = cantus::pronouncer(Language::English).unwrap();
    let (mut best, mut starts) = (vec![Phone::COUNT; 50], Vec::new());
    for line in lines {
        for word in line.split(' ') {
            starts.push(best.len() as f64 * FRAME);
            best.extend(pronouncer.pronounce(word).unwrap()[0].iter().flat_map(|phone| [phone.index(); 5]));
        }
        best.extend([Phone::COUNT; 50]);
    }
    let labels: Vec<&str> = Phone::all().map(Phone::name).chain(["sil"]).collect();
    (Heard::from_scores(peaked(&best, labels.len()).view(), FRAME, &labels, Phone::COUNT).unwrap(), starts)
}

fn place(heard: &Heard, text: &str, pins: &[Pin]) -> Result<TimedLyrics, Error> {
    let timed = Aligner::new(Language::English)?.place(
        heard,
        &Lyrics::parse(text)?,
        Options { pins, progress: None },
    )?;
    let edges: Vec<f64> = timed.words().flat_map(|word| [word.start, word.end]).collect();
    assert!(
        edges.is_sorted()
            && timed
                .words()
                .all(|word| 0.0 <= word.start && word.start < word.end && word.end <= heard.duration())
    );
    Ok(timed)
}

#[track_caller]
fn assert_starts(timed: &TimedLyrics, keep: impl Fn(&str) -> bool, expected: &[f64]) {
    let starts: Vec<f64> = timed.words().filter(|word| keep(&word.text)).map(|word| word.start).collect();
    assert!(
        starts.len() == expected.len() && starts.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6),
        "{starts:?} {expected:?}"
    );
}

#[test]
fn clean_lyrics_get_their_exact_times() {
    let (heard, starts) = sing(&SONG);
    let timed = place(&heard, &SONG.join("\n"), &[]).unwrap();
    assert_starts(&timed, |_| true, &starts);
    assert_eq!((timed.mismatch, timed.lines[0].end), (false, 1.8));
    assert!(timed.words().all(|word| !word.is_doubtful() && word.phones[0].start == word.start));
}

#[test]
fn what_does_not_match_disturbs_only_its_own_place() {
    let (heard, starts) = sing(&SONG);
    let extra = place(
        &heard,
        &[SONG[0], SONG[1], "FIVE THOUSAND PURPLE ELEPHANTS JUMPING OVER CHURCHES", SONG[2], SONG[3]]
            .join("\n"),
        &[],
    )
    .unwrap();
    assert_starts(&extra, |word| word.contains(char::is_lowercase), &starts);
    assert!(!extra.mismatch && extra.lines[2].words.iter().all(|word| word.is_doubtful()));
    let missing = place(&heard, &[SONG[0], SONG[2], SONG[3]].join("\n"), &[]).unwrap();
    assert_starts(&missing, |_| true, &[&starts[..3], &starts[7..]].concat());
    let backed = place(&heard, &SONG.join(" (HA)\n(OOH)\n").replace("down", "down (HEY HEY)"), &[]).unwrap();
    assert_starts(&backed, |word| word.contains(char::is_lowercase), &starts);
    assert_starts(
        &place(&heard, &SONG.join("\n").replace("we sing", "(we sing)"), &[]).unwrap(),
        |_| true,
        &starts,
    );
}

#[test]
fn a_title_goes_unless_it_is_sung() {
    let (heard, starts) = sing(&SONG);
    for top in
        ["Row Your Boat\n\n", "Fishing Chant\nBy Anonymous\n\n", "Fishing Chant\n", "fishing chant\n\n"]
    {
        assert_starts(&place(&heard, &format!("{top}{}", SONG.join("\n")), &[]).unwrap(), |_| true, &starts);
    }
    assert_starts(
        &place(&heard, &format!("Row Your Boat\n\n{}", SONG[1..].join("\n")), &[]).unwrap(),
        |_| true,
        &starts,
    );
}

#[test]
fn other_lyrics_and_silence_are_a_mismatch() {
    assert!(
        place(
            &sing(&SONG).0,
            "happy birthday to you\nthe wheels on the bus go round\nall through the town",
            &[]
        )
        .unwrap()
        .mismatch
    );
    let labels: Vec<&str> = Phone::all().map(Phone::name).chain(["sil"]).collect();
    let silence =
        Heard::from_scores(peaked(&[Phone::COUNT; 500], 40).view(), FRAME, &labels, Phone::COUNT).unwrap();
    assert!(place(&silence, &SONG.join("\n"), &[]).unwrap().mismatch);
    assert!(matches!(
        place(&silence, &"row your boat\n".repeat(100), &[]),
        Err(Error::Alignment(cantus::AlignmentError::TooManyWords { words: 300, .. }))
    ));
}

#[test]
fn pins_choose_among_repeats_and_bad_ones_are_named() {
    let (heard, starts) = sing(&[SONG[0], SONG[1], SONG[1], SONG[3]]);
    let text = [SONG[0], SONG[1], SONG[3]].join("\n");
    for first in [3, 7] {
        let timed = place(&heard, &text, &[Pin { line: 1, word: 1, start: starts[first + 1] }]).unwrap();
        assert_starts(&timed, |_| true, &[&starts[..3], &starts[first..first + 4], &starts[11..]].concat());
    }
    assert_eq!(place(&heard, &text, &["1=0:00.33".parse().unwrap()]).unwrap().lines[0].start, 0.33);
    for pins in [&["9=1"][..], &["1.9=1"], &["1=99"], &["1=5", "2=4"], &["1=1", "2=1.02"], &["3=0"]] {
        let pins: Vec<Pin> = pins.iter().map(|pin| pin.parse().unwrap()).collect();
        assert!(
            matches!(place(&heard, &text, &pins), Err(Error::Alignment(cantus::AlignmentError::Pin { .. }))),
            "{pins:?}"
        );
    }
}

#[test]
fn ctc_output_over_letters_aligns() {
    let labels: Vec<String> =
        ["<pad>", "<unk>", "|"].map(String::from).into_iter().chain(('A'..='Z').map(String::from)).collect();
    let spikes = "____H_E_L_L__O_|______T_W_O|C_A_F_E____";
    let best: Vec<usize> = spikes
        .chars()
        .map(|letter| labels.iter().position(|label| *label == letter.to_string()).unwrap_or(0))
        .collect();
    let scores = peaked(&best, labels.len());
    let timed =
        place(&Heard::from_ctc(scores.view(), FRAME, &labels, 0).unwrap(), "Hello, 2 café!", &[]).unwrap();
    assert_starts(&timed, |_| true, &[0.08, 0.44, 0.56]);
    assert!(matches!(Heard::from_ctc(scores.view(), FRAME, &labels[1..], 0), Err(Error::Acoustic(_))));
    assert!(matches!(Heard::from_ctc((scores * f32::NAN).view(), FRAME, &labels, 0), Err(Error::Search(_))));
}
