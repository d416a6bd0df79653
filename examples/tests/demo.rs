//! The library on the demo song, whose true times are known.

use std::sync::Mutex;

use cantus::acoustic::AcousticModel;
use cantus::{Aligner, Audio, Error, Language, Lyrics, Options, TimedLyrics};

const LYRICS: &str = include_str!("../demo/lyrics.txt");

fn song() -> Audio {
    cantus::audio::read("demo/song.mp3").unwrap()
}

fn align(audio: &Audio, text: &str) -> TimedLyrics {
    Aligner::new(Language::English).unwrap().align(audio, &Lyrics::parse(text).unwrap()).unwrap()
}

fn starts(timed: &TimedLyrics) -> Vec<f64> {
    timed.words().map(|word| word.start).collect()
}

#[track_caller]
fn assert_on_time(timed: &TimedLyrics, offset: f64, least_share: f64) {
    let rows = include_str!("../demo/words.tsv").lines().skip(1);
    let truth: Vec<f64> =
        rows.map(|row| offset + row.split('\t').next().unwrap().parse::<f64>().unwrap()).collect();
    let errors = cantus::eval::onset_errors(&truth, &starts(timed)).unwrap();
    assert!(
        errors.within_tolerance >= least_share && errors.median < 0.12 && !timed.mismatch,
        "{errors:?} {timed:?}"
    );
}

#[test]
fn both_models_time_the_song() {
    for (model, least_share) in [(AcousticModel::neural(), 0.9), (AcousticModel::gmm(), 0.6)] {
        let aligner = Aligner::with_model(model.unwrap(), Language::English).unwrap();
        let timed =
            aligner.align_file("demo/song.mp3", &Lyrics::parse(LYRICS).unwrap(), Options::default()).unwrap();
        assert_on_time(&timed, 0.0, least_share);
        assert!((timed.lines[5].end - 27.8).abs() < 0.4, "the last line ends at {}", timed.lines[5].end);
        assert_eq!(timed, aligner.align(&song(), &Lyrics::parse(LYRICS).unwrap()).unwrap());
    }
}

#[test]
fn level_channels_rate_and_a_long_silence_do_not_matter() {
    let song = song();
    let mono = song.to_mono();
    let spread = |gains: &[f32]| {
        Audio::new(
            mono.iter().flat_map(|x| gains.iter().map(move |gain| gain * x)).collect(),
            gains.len(),
            song.rate(),
        )
        .unwrap()
    };
    for audio in [
        spread(&[0.001]),
        spread(&[1.0, -1.0]),
        spread(&[0.0, 0.0, 30.0, 0.0, 0.0, 0.0]),
        song.resampled(96_000).unwrap(),
    ] {
        assert_on_time(&align(&audio, LYRICS), 0.0, 0.75);
    }
    let late = [&vec![0.0; 61 * 2 * song.rate() as usize], song.samples()].concat();
    assert_on_time(&align(&Audio::new(late, 2, song.rate()).unwrap(), LYRICS), 61.0, 0.75);
}

#[test]
fn pasted_lyrics_get_the_same_times() {
    let pasted = "The Star\r\nJane Taylor\r\n\r\n[Chorus]\r\n“Twinkle, twinkle, little STAR,\r\nHow I wonder what you aaaare!”\r\n\r\n\
                  Verse 1:\r\nUp above the world sooo high,\r\nLike a diamond in the sky…\r\n\r\n[Chorus]\r\n";
    let clean = align(&song(), LYRICS);
    let song = song();
    assert_eq!(starts(&align(&song, pasted)), starts(&clean));

    // An LRC's stamps are evidence, so they may move a word by a frame.
    let from_lrc = align(&song, &clean.to_format(cantus::Format::EnhancedLrc));
    assert_eq!(from_lrc.words().count(), clean.words().count());
    for (word, expected) in from_lrc.words().zip(clean.words()) {
        assert!(word.text == expected.text && (word.start - expected.start).abs() < 0.025, "{word:?}");
    }
}

#[test]
fn other_lyrics_an_instrumental_and_silence_are_a_mismatch() {
    let song = song();
    assert!(
        align(
            &song,
            "Row, row, row your boat\ngently down the stream\nmerrily, merrily, merrily\nlife is but a dream"
        )
        .mismatch
    );
    let intro = song.samples()[..7 * song.rate() as usize].repeat(8);
    for samples in [vec![0.0; intro.len()], intro] {
        assert!(align(&Audio::new(samples, 2, song.rate()).unwrap(), LYRICS).mismatch);
    }
}

#[test]
fn a_long_query_gives_what_its_first_singing_does_on_any_threads() {
    let song = song().resampled(16_000).unwrap();
    let mut index = cantus::search::Index::default();
    index
        .add("star", &Lyrics::parse(LYRICS).unwrap(), &cantus::pronouncer(Language::English).unwrap())
        .unwrap();
    let searcher = cantus::search::Searcher::new().unwrap();
    let query = |(repeats, lost_bytes, threads)| {
        let mut wav = std::io::Cursor::new(Vec::new());
        Audio::new(song.samples().repeat(repeats), song.channels(), song.rate())
            .unwrap()
            .write_wav(&mut wav)
            .unwrap();
        let file = &wav.get_ref()[..wav.get_ref().len() - lost_bytes];
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| searcher.query(&index, cantus::audio::Decoder::from_reader(file)?)).unwrap().unwrap()
    };
    let [short, long] = [(4, 0, 1), (5, 9999, 8)].map(query);
    assert!(short.len() == 1 && short == long, "{short:?} {long:?}");
}

#[test]
fn progress_rises_to_one_and_can_cancel() {
    let aligner = Aligner::new(Language::English).unwrap();
    let seen = Mutex::new(Vec::new());
    let run = |progress: &(dyn Fn(f32) -> bool + Sync)| {
        aligner.align_file(
            "demo/song.mp3",
            &Lyrics::parse(LYRICS).unwrap(),
            Options { progress: Some(progress), ..Options::default() },
        )
    };
    let record = |done| {
        seen.lock().unwrap().push(done);
        true
    };
    std::thread::scope(|scope| {
        let cancelled = [0.5, 0.84].map(|limit| scope.spawn(move || run(&move |done| done < limit)));
        run(&record).unwrap();
        assert!(cancelled.into_iter().all(|thread| matches!(thread.join().unwrap(), Err(Error::Cancelled))));
    });
    let seen = seen.into_inner().unwrap();
    assert!(seen.is_sorted() && seen.last() == Some(&1.0));
    // The search has the last fifth, and does not stall in it.
    let searching: Vec<f32> = seen.into_iter().filter(|&done| done > 0.8).collect();
    assert!(
        searching.len() > 10 && searching.array_windows().all(|[before, after]| after - before < 0.08),
        "{searching:?}"
    );
}
