//! Alignment of score matrices whose true times are known exactly.
#![cfg(all(feature = "align", feature = "models"))]

use approx::assert_abs_diff_eq;
use cantus::acoustic::ScoreKind;
use cantus::lyrics::Phone;
use cantus::ndarray::Array2;
use cantus::{
    Aligner, AlignmentError, Error, Heard, Language, Lyrics, Options, Pin, PinProblem, Pins, TimedLyrics,
};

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
    let mut best = vec![Phone::COUNT; 50];
    let mut starts = Vec::new();
    for line in lines {
        for word in line.split_whitespace() {
            starts.push(best.len() as f64 * FRAME);
            best.extend(pronouncer.pronounce(word).unwrap()[0].iter().flat_map(|phone| [phone.index(); 5]));
        }
        best.extend([Phone::COUNT; 50]);
    }
    let labels: Vec<&str> = Phone::all().map(Phone::name).chain(["sil"]).collect();
    (Heard::from_scores(peaked(&best, labels.len()).view(), FRAME, &labels, Phone::COUNT).unwrap(), starts)
}

fn aligner() -> Aligner {
    Aligner::without_model(cantus::pronouncer(Language::English).unwrap())
}

fn place(heard: &Heard, text: &str, pins: &[Pin]) -> Result<TimedLyrics, Error> {
    place_with(&aligner(), heard, text, Options { pins, ..Options::default() })
}

/// Also checks that the words follow each other within the audio.
fn place_with(aligner: &Aligner, heard: &Heard, text: &str, options: Options) -> Result<TimedLyrics, Error> {
    let timed = aligner.place(heard, &Lyrics::parse(text)?, options)?;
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
    assert!(!extra.mismatch && !extra.lines[2].sung);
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
        Err(Error::Alignment(AlignmentError::TooManyWords { words: 300, .. }))
    ));
}

#[test]
fn pins_choose_among_repeats() {
    let (heard, starts) = sing(&[SONG[0], SONG[1], SONG[1], SONG[3]]);
    let text = [SONG[0], SONG[1], SONG[3]].join("\n");
    for first in [3, 7] {
        let pins = [Pin { line: 1, word: 1, start: starts[first + 1] }];
        let options = Options { pins: &pins, ..Options::default() };
        let timed = place_with(&aligner().with_inference(false), &heard, &text, options).unwrap();
        assert_starts(&timed, |_| true, &[&starts[..3], &starts[first..first + 4], &starts[11..]].concat());
    }
}

#[test]
fn pins_fix_starts_and_ends_and_count_unsung_lines() {
    let (heard, starts) = sing(&SONG);
    let pins: Pins = "# corrections\r\n2=0:00.33..1.95\r\n\r\n3.1=..3.31\r\n".parse().unwrap();
    let text = format!("Fishing Chant\n\n{}", SONG.join("\n"));
    let timed = place_with(&aligner(), &heard, &text, Options::from(&pins)).unwrap();
    assert!(!timed.lines[0].sung);
    assert_eq!([timed.lines[1].start, timed.lines[1].end, timed.lines[2].words[0].end], [0.33, 1.95, 3.31]);
    assert_abs_diff_eq!(timed.lines[3].start, starts[7], epsilon = 1e-6);

    let title = place(&heard, &text, &["1=0".parse().unwrap()]).unwrap();
    assert!(title.lines[0].sung && title.lines[0].start == 0.0);
}

#[test]
fn bad_pins_are_named() {
    let (heard, _) = sing(&SONG);
    for (text, expected) in [
        ("9=1", PinProblem::NoSuchWord),
        ("1.9=1", PinProblem::NoSuchWord),
        ("1=99", PinProblem::OutsideAudio),
        ("1=5\n2=4", PinProblem::Contradiction),
        ("1=2..1", PinProblem::Contradiction),
        ("1=1\n2=1.02", PinProblem::TooLittleTime),
        ("1=1..1.04", PinProblem::TooLittleTime),
        ("3=0", PinProblem::TooLittleTime),
    ] {
        let pins: Pins = text.parse().unwrap();
        let error = place_with(&aligner(), &heard, &SONG.join("\n"), Options::from(&pins)).unwrap_err();
        assert!(
            matches!(error, Error::Alignment(AlignmentError::Pin { problem, .. }) if problem == expected),
            "{text}: {error}"
        );
    }
    assert!("1=2\n3=\n".parse::<Pins>().unwrap_err().to_string().starts_with("line 2: \"3=\" is not a pin"));
}

const CHORUS: [&str; 2] = ["carry me home tonight", "under the silver moon"];
const VERSE: [&str; 2] = ["winter was cold and long", "nobody came to call"];

fn inferred(timed: &TimedLyrics) -> Vec<usize> {
    (0..timed.lines.len()).filter(|&line| timed.lines[line].inferred).collect()
}

#[test]
fn repeats_and_another_order_are_inferred_unless_forbidden() {
    let sung = [&SONG[..], &CHORUS, &VERSE, &CHORUS].concat();
    let (heard, starts) = sing(&sung);
    assert!(inferred(&place(&heard, &sung.join("\n"), &[]).unwrap()).is_empty());

    let once = sung[..8].join("\n");
    let timed = place(&heard, &once, &[]).unwrap();
    assert_starts(&timed, |_| true, &starts);
    assert_eq!(inferred(&timed), [8, 9]);

    let swapped = [&VERSE[..], &CHORUS, &SONG, &CHORUS].concat();
    assert_starts(&place(&heard, &swapped.join("\n"), &[]).unwrap(), |_| true, &starts);

    let as_written =
        place_with(&aligner().with_inference(false), &heard, &swapped.join("\n"), Options::default());
    let texts: Vec<String> = as_written.unwrap().lines.iter().map(|line| line.text()).collect();
    assert_eq!(texts, swapped);
}

#[test]
fn the_search_recovers_from_an_unsung_block_wider_than_its_window() {
    let sung = [&SONG[..], &CHORUS, &VERSE].concat().repeat(12);
    let (heard, starts) = sing(&[&["one two three four"; 4][..], &sung].concat());
    let block = "FIVE THOUSAND PURPLE ELEPHANTS JUMPING OVER CHURCHES\n".repeat(200);
    let text = format!("{}{block}{}", "one two three four\n".repeat(4), sung.join("\n"));
    for may_infer in [true, false] {
        let timed =
            place_with(&aligner().with_inference(may_infer), &heard, &text, Options::default()).unwrap();
        assert_starts(&timed, |_| true, &starts);
        assert_eq!(
            timed.doubtful.iter().map(|stretch| stretch.lines.clone()).collect::<Vec<_>>(),
            [4..204; 1]
        );
    }
}

#[test]
fn stamps_choose_between_renditions_but_yield_to_clear_audio() {
    let sung = [&SONG[..], &[CHORUS[0]; 2], &VERSE].concat();
    let (heard, _) = sing(&sung);
    let starts: Vec<f64> =
        place(&heard, &sung.join("\n"), &[]).unwrap().lines.iter().map(|line| line.start).collect();
    let aligner = aligner().with_inference(false);
    for left_out in [4, 5] {
        let lines: Vec<usize> = (0..sung.len()).filter(|&line| line != left_out).collect();
        // All stamps are 7 s late, and the second is wrong as well.
        let row = |&line: &usize| {
            format!("[00:{:05.2}]{}\n", starts[line] + if line == 1 { 8.5 } else { 7.0 }, sung[line])
        };
        let text: String = lines.iter().map(row).collect();
        let timed = place_with(&aligner, &heard, &text, Options::default()).unwrap();
        assert!(
            timed.lines.iter().map(|line| line.start).eq(lines.iter().map(|&line| starts[line])),
            "{timed:?}"
        );
    }
}

#[test]
fn a_line_is_not_spread_over_a_long_break() {
    // The line's last word is not heard, but the same word is sung alone 25 s later.
    let sung = [&[SONG[0], SONG[2], "gently down the"][..], &[""; 25], &["stream", SONG[3]]].concat();
    let (heard, _) = sing(&sung);
    let mut weights = Aligner::default_weights(ScoreKind::Posteriors);
    weights.pause.per_second = 0.0;
    let text = [SONG[0], SONG[2], SONG[1], SONG[3]].join("\n");
    let timed = place_with(&aligner().with_weights(weights), &heard, &text, Options::default()).unwrap();
    assert!(timed.lines[2].end - timed.lines[2].start < 12.0, "{:?}", timed.lines[2]);
}

#[test]
fn half_a_song_with_other_words_is_a_doubtful_stretch() {
    let first_half = [&SONG[..], &CHORUS, &VERSE].concat();
    let (heard, starts) = sing(&[&first_half[..], &["five thousand purple elephants jumping"; 6]].concat());
    let text = [&first_half[..], &["happy birthday to you my friend"; 6]].concat().join("\n");
    let timed = place(&heard, &text, &[]).unwrap();
    let [stretch] = &timed.doubtful[..] else { panic!("{:?}", timed.doubtful) };
    assert!(stretch.lines.start >= 7 && stretch.lines.end == 14 && stretch.end > starts[40], "{stretch:?}");
}

#[test]
fn other_scripts_are_unsung_and_a_foreign_word_keeps_its_line() {
    let (heard, starts) = sing(&SONG);
    let timed = place(&heard, &format!("作词 某人\n{} любовь", SONG.join("\n")), &[]).unwrap();
    assert!(!timed.lines[0].sung && timed.lines[4].words.len() == 6);
    assert_starts(&timed, str::is_ascii, &starts);
}

#[test]
fn an_aligner_without_a_model_cannot_listen() {
    let audio = cantus::Audio::new(vec![0.0; 16_000], 1, 16_000).unwrap();
    let error = aligner().align(&audio, &Lyrics::parse("la").unwrap()).unwrap_err();
    assert!(matches!(error, Error::Alignment(AlignmentError::NoModel)));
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
