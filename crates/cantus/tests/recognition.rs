//! Transcription and search on a user's own scores, CTC's included, with no acoustic model.
#![cfg(all(feature = "search", feature = "models"))]

use std::sync::Mutex;

use approx::assert_abs_diff_eq;
use cantus::acoustic::ScoreKind;
use cantus::lyrics::{Phone, Pronouncer};
use cantus::ndarray::Array2;
use cantus::search::{Index, Searcher};
use cantus::{Audio, Error, Format, Heard, Language, Lyrics, RecognitionError, TimedLyrics, Transcriber};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const LINES: [&str; 2] = ["i will follow you all the way home", "and i feel good in the morning light"];
const BLANK: &str = "<pad>";
const FRAME_SECONDS: f64 = 0.02;
/// The blanks between two lines.
const BREAK_FRAMES: usize = 60;

fn pronouncer() -> Pronouncer {
    cantus::pronouncer(Language::English).unwrap()
}

/// The labels of wav2vec2, with or without its word separator.
fn alphabet(separator: &str) -> Vec<String> {
    let marks = [BLANK, "<unk>", separator, "'"].map(String::from);
    marks.into_iter().chain(('A'..='Z').map(String::from)).collect()
}

fn phone_labels() -> Vec<String> {
    [BLANK].into_iter().chain(Phone::all().map(Phone::name)).map(String::from).collect()
}

fn letters(line: &str, separator: &str) -> Vec<String> {
    let spelled = line.split(' ').map(|word| word.to_uppercase() + separator).collect::<String>();
    spelled.chars().map(String::from).collect()
}

fn phones(line: &str) -> Vec<String> {
    let pronouncer = pronouncer();
    let phones = line.split(' ').flat_map(|word| pronouncer.pronounce(word).unwrap().remove(0));
    phones.map(|phone| phone.name().into()).collect()
}

/// The label of each frame: spikes of one or two frames, with up to six blanks after each.
fn spikes(lines: &[Vec<String>], seed: u64) -> Vec<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut frames = Vec::new();
    for line in lines {
        frames.extend(vec![BLANK.to_string(); BREAK_FRAMES]);
        for (place, label) in line.iter().enumerate() {
            let needs_blank = line.get(place + 1) == Some(label);
            frames.extend(vec![label.clone(); random.random_range(1..=2)]);
            frames.extend(vec![BLANK.to_string(); random.random_range(usize::from(needs_blank)..=6)]);
        }
    }
    frames
}

/// Noisy logits in which each frame's label wins.
fn ctc(frames: &[impl AsRef<str>], labels: &[String]) -> Heard {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let logit = |(frame, column): (usize, usize)| {
        let lead = if frames[frame].as_ref() == labels[column] { 9.0 } else { 0.0 };
        lead + random.random_range(-1.0..1.0)
    };
    let logits = Array2::from_shape_fn((frames.len(), labels.len()), logit);
    Heard::from_ctc(logits.view(), FRAME_SECONDS, labels, 0).unwrap()
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

#[test]
fn words_are_recognised_in_the_letters_and_the_phones_of_a_ctc_model() {
    let transcriber =
        Transcriber::of_words(ScoreKind::Ctc, cantus::word_model().unwrap(), &pronouncer()).unwrap();
    for seed in 0..3 {
        for heard in [
            ctc(&spikes(&LINES.map(|line| letters(line, "|")), seed), &alphabet("|")),
            ctc(&spikes(&LINES.map(|line| letters(line, "")), seed), &alphabet("<s>")),
            ctc(&spikes(&LINES.map(phones), seed), &phone_labels()),
        ] {
            let transcript = transcriber.transcribe_heard(&heard).unwrap();
            assert_eq!(transcript.to_text(), LINES.join("\n") + "\n");
            let first = transcript.tokens().next().unwrap();
            assert_abs_diff_eq!(first.start, BREAK_FRAMES as f64 * FRAME_SECONDS, epsilon = 1e-9);
        }
    }
}

#[test]
fn blanks_tell_doubled_letters_and_separators_tell_words() {
    let vocabulary = Lyrics::parse("to too in into").unwrap();
    let transcriber = Transcriber::of_vocabulary(ScoreKind::Ctc, &vocabulary, &pronouncer()).unwrap();
    for (spelled, expected) in [("_TOO|", "to"), ("_TO_O|", "too"), ("IN_TO|", "into"), ("IN|TO|", "in to")] {
        let frames: Vec<String> =
            spelled.chars().map(|label| label.to_string().replace('_', BLANK)).collect();
        let text = transcriber.transcribe_heard(&ctc(&frames, &alphabet("|"))).unwrap().to_text();
        assert_eq!(text.trim(), expected);
    }
}

#[test]
fn phones_are_recognised_and_songs_found_in_ctc_phones_but_not_in_letters() {
    let model = std::sync::Arc::new(cantus::phone_model(Language::English).unwrap());
    let transcriber = Transcriber::of_phones(ScoreKind::Ctc, model.clone()).unwrap();
    let searcher = Searcher::from_parts(ScoreKind::Ctc, model).unwrap();
    let heard = ctc(&spikes(&LINES.map(phones), 1), &phone_labels());
    assert_eq!(words(&transcriber.transcribe_heard(&heard).unwrap().to_text()), LINES.map(phones).concat());

    let mut index = Index::default();
    let other = "i will sing you a song of the sea\nand the wind in the evening";
    index.add("other", &Lyrics::parse(other).unwrap(), &pronouncer()).unwrap();
    assert_eq!(searcher.query_heard(&index, &heard).unwrap(), Some(Vec::new()));
    index.add("right", &Lyrics::parse(&LINES.join("\n")).unwrap(), &pronouncer()).unwrap();
    assert_eq!(searcher.query_heard(&index, &heard).unwrap().unwrap()[0].name, "right");
    assert_eq!(searcher.query_heard(&index, &ctc(&[BLANK; 100], &phone_labels())).unwrap(), None);

    let spelled = ctc(&letters("home", "|"), &alphabet("|"));
    let silence = Audio::new(vec![0.0; 1600], 1, 16_000).unwrap();
    for (error, expected) in [
        (transcriber.transcribe_heard(&spelled).err(), RecognitionError::NeedsPhones),
        (searcher.query_heard(&index, &spelled).err(), RecognitionError::NeedsPhones),
        (transcriber.transcribe(&silence).err(), RecognitionError::NoAcousticModel),
        (searcher.query(&index, &silence).err(), RecognitionError::NoAcousticModel),
    ] {
        assert!(matches!(error, Some(Error::Recognition(found)) if found == expected));
    }
}

#[test]
fn long_scores_are_cut_between_words_and_report_their_progress() {
    let sung = LINES.repeat(12);
    let lines: Vec<_> = sung.iter().map(|line| letters(line, "|")).collect();
    let heard = ctc(&spikes(&lines, 2), &alphabet("|"));
    let lyrics = Lyrics::parse(&LINES.join("\n")).unwrap();
    let transcriber = Transcriber::of_lyrics(ScoreKind::Ctc, &lyrics, &pronouncer()).unwrap();

    let shares = Mutex::new(Vec::new());
    let record = |share| {
        shares.lock().unwrap().push(share);
        true
    };
    let transcript = transcriber.transcribe_heard_with_progress(&heard, &record).unwrap();
    assert_eq!(words(&transcript.to_text()), words(&sung.join(" ")));
    assert!(transcript.passages.iter().all(|passage| passage.end - passage.start <= 30.0));
    let shares = shares.into_inner().unwrap();
    assert!(shares.len() > 3 && shares.is_sorted() && shares.last() == Some(&1.0), "{shares:?}");
    let cancelled = transcriber.transcribe_heard_with_progress(&heard, &|share| share == 0.0);
    assert!(matches!(cancelled, Err(Error::Cancelled)));

    let written = transcript.to_timed(heard.duration(), Language::English).to_format(Format::Ttml);
    let read = TimedLyrics::parse(&written).unwrap();
    assert_eq!(read.words().count(), transcript.tokens().count());
    for (word, token) in read.words().zip(transcript.tokens()) {
        assert_eq!(word.text, token.text);
        assert_abs_diff_eq!(word.start, token.start, epsilon = 1e-3);
    }
}
