//! The programs of the manual of release 0.1.0, letter for letter. They must always compile and run: never edit them.
//!
//! Lines that the manual hid are shown here. Its fragments get their variables as arguments.
#![cfg(feature = "default")]

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[rustfmt::skip]
fn readme() -> Result<(), cantus::Error> {
    use cantus::{Aligner, Format, Options};

    let lyrics = cantus::read_lyrics("lyrics.txt")?;
    let aligner = Aligner::new(cantus::language_of(&lyrics)?)?;
    let timed = aligner.align_file("song.mp3", &lyrics, Options::default())?;
    print!("{}", timed.to_format(Format::EnhancedLrc));
    Ok(())
}

#[rustfmt::skip]
fn cantus_audio() -> Result<(), cantus_audio::Error> {
    use cantus_audio::{Audio, Decoder};

    let mut file = std::io::Cursor::new(Vec::new());
    Audio::new(vec![0.25; 2 * 44_100], 2, 44_100)?.write_wav(&mut file)?;

    // `cantus_audio::read("song.mp3")` does the same for a path, at the file's own rate.
    let audio = Decoder::from_reader(file.get_ref().as_slice())?.resampled(16_000)?.read_to_end()?;
    assert_eq!((audio.frames(), audio.channels()), (16_000, 2));
    Ok(())
}

#[rustfmt::skip]
fn cantus_classify() -> Result<(), cantus_classify::Error> {
    use cantus_classify::{ChainParams, Fit, GmmParams, Predict, Step};
    use ndarray::array;

    let frames = array![[0.0_f32, 0.1], [0.2, 0.0], [5.0, 5.1], [5.2, 4.9]];
    let mixture = GmmParams::new(2).fit(frames.view())?;
    let scores = mixture.log_likelihoods(array![[0.1, 0.05], [2.5, 2.5]].view())?;
    assert!(scores[0] > scores[1]);

    let params = ChainParams { steps: vec![Step::Standardise], method: "svm".parse()? };
    let chain = params.fit(frames.view(), &[0, 0, 1, 1])?;
    assert_eq!(chain.predict(array![[4.0, 4.5], [1.0, 0.5]].view())?, [1, 0]);
    Ok(())
}

#[rustfmt::skip]
fn cantus_eval() -> Result<(), cantus_eval::Error> {
    let errors = cantus_eval::onset_errors(&[1.0, 2.0, 3.0, 4.0], &[1.0, 2.25, 3.0, 5.0])?;
    assert_eq!((errors.mean, errors.median, errors.within_tolerance), (0.3125, 0.125, 0.75));
    Ok(())
}

#[rustfmt::skip]
fn cantus_features() -> Result<(), cantus_features::Error> {
    use cantus_features::{Deltas, Extract, Mfcc, MfccConfig, Smooth};

    let signal: Vec<f32> = (0..16_000).map(|n| (n as f32 * 0.1).sin()).collect();
    let mut mfcc = Mfcc::new(&MfccConfig::kaldi(16_000))?;
    let frames = mfcc.compute(&signal)?;
    assert_eq!(frames.dim(), (98, 13));
    assert_eq!(Deltas::new(2, 2)?.apply(frames.view())?.dim(), (98, 39));

    // The same frames, as the samples arrive.
    let (mut stream, mut values) = (mfcc.stream()?, Vec::new());
    for block in signal.chunks(256) {
        stream.push(block, &mut values)?;
    }
    stream.finish(&mut values)?;
    assert_eq!(values.len(), 98 * 13);
    Ok(())
}

#[rustfmt::skip]
fn cantus_hmm() -> Result<(), cantus_hmm::Error> {
    use cantus_hmm::{Grammar, Graph, Script, ScriptLine, ScriptWord, Unit};
    use ndarray::array;

    let units = [Unit::chain([0], 0.5), Unit::chain([1], 0.5)];
    let words = vec![ScriptWord::new(vec![vec![0]]), ScriptWord::new(vec![vec![1]])];
    let script = Script { lines: vec![ScriptLine { words, skip: None }] };
    let graph = Graph::new(&script, &units, &Grammar::default())?;

    let scores = array![[0.0_f32, -5.0], [0.0, -5.0], [-5.0, 0.0]];
    let path = graph.best_path(&scores)?;
    let spans = graph.word_spans(&path);
    assert_eq!(spans[1].as_ref().map(|word| word.frames.clone()), Some(2..3));
    Ok(())
}

#[rustfmt::skip]
fn cantus_lm() -> Outcome {
    use cantus_lm::{Model, ModelParams};

    let model = ModelParams::new(3).fit("row row row your boat\ngently down the stream")?;
    assert!(model.sentence("row your boat") > model.sentence("boat your row"));

    // State in, state out.
    let (_, state) = model.advance(model.start(), model.vocabulary().id("your"));
    let (log10, _) = model.advance(state, model.vocabulary().id("boat"));
    assert!(log10 > -0.5);

    let mut arpa = Vec::new();
    model.write_arpa(&mut arpa)?;
    let again = Model::from_arpa(std::str::from_utf8(&arpa)?)?;
    assert_eq!(again.perplexity("down the river")?.unknown, 1);
    Ok(())
}

#[rustfmt::skip]
fn cantus_lyrics() -> Result<(), cantus_lyrics::Error> {
    use cantus_lyrics::{Language, Lexicon, Lyrics, Phone, Pronouncer};

    let lyrics = Lyrics::parse("[Refrain]\nGute Nacht! (x2)")?;
    assert_eq!(lyrics.words().count(), 4);

    let german = Pronouncer::new(Lexicon { language: Language::German, ..Lexicon::default() });
    assert_eq!(german.pronounce("Nacht!")?, [Phone::sequence("N AA HH T")]);
    Ok(())
}

#[rustfmt::skip]
fn cantus_math() -> Result<(), cantus_math::Error> {
    use ndarray::array;

    let a = array![[4.0_f64, 2.0], [2.0, 3.0]];
    let lower = cantus_math::cholesky(a.view())?;
    let again = cantus_math::product(lower.view(), lower.t())?;
    assert!((again[[0, 1]] - 2.0).abs() < 1e-12);
    Ok(())
}

#[rustfmt::skip]
fn cantus_nn() -> Result<(), cantus_nn::Error> {
    use cantus_nn::{Layer, Network, Shape};
    use ndarray::array;

    // One output: the next frame minus the one before.
    let shape = Shape { taps: 3, rectify: false, ..Shape::dense(1, 1) };
    let network = Network::new(vec![Layer::new(shape, vec![-1.0, 0.0, 1.0], vec![0.0])?])?;
    let slopes = network.run(array![[1.0], [2.0], [4.0]].view())?;
    assert_eq!(slopes[[1, 0]], 3.0);
    Ok(())
}

#[rustfmt::skip]
fn cantus_separate() -> Result<(), cantus_separate::Error> {
    use cantus_features::song::{MidSide, RATE};
    use cantus_separate::{Mask, Melody, Spectrogram};

    // A second of silence, then a second of the A at 220 Hz.
    let signal: Vec<f32> = (0..32_000).map(|n| if n < 16_000 { 0.0 } else { (n as f32 * 0.01375).fract() - 0.5 }).collect();
    let spectrogram = Spectrogram::new(&MidSide::from_interleaved(&signal, 1))?;
    let melody = Melody::track(&spectrogram, None)?;
    assert_eq!(melody.notes()[0].key, 57);

    let voice = Mask::by_nmf(&spectrogram, &melody)?.apply(&signal, RATE)?;
    assert_eq!(voice.len(), signal.len());
    Ok(())
}

#[rustfmt::skip]
fn cantus_1() -> Result<(), cantus::Error> {
    use cantus::{Aligner, Format, Options};

    let lyrics = cantus::read_lyrics("lyrics.txt")?;
    let aligner = Aligner::new(cantus::language_of(&lyrics)?)?;
    let timed = aligner.align_file("song.mp3", &lyrics, Options::default())?;
    for word in timed.words() {
        println!("{:.2} {}", word.start, word.text);
    }
    print!("{}", timed.to_format(Format::EnhancedLrc));
    Ok(())
}

#[rustfmt::skip]
fn cantus_2() -> Result<(), cantus::Error> {
    use std::sync::atomic::{AtomicBool, Ordering};
    use cantus::{Aligner, Language, Lyrics, Options, Pin};

    let (aligner, stop) = (Aligner::new(Language::French)?, AtomicBool::new(false));
    let progress = |done: f32| {
        eprintln!("{:.0}%", 100.0 * done);
        !stop.load(Ordering::Relaxed)
    };
    let audio = cantus::audio::read("chanson.flac")?;
    let heard = aligner.listen(&audio, Options { progress: Some(&progress), ..Options::default() })?;

    let lyrics = Lyrics::parse("Au clair de la lune\nMon ami Pierrot")?;
    let pins = [Pin { line: 1, word: 0, start: 12.5 }];
    let timed = aligner.place(&heard, &lyrics, Options { pins: &pins, ..Options::default() })?;
    assert_eq!(timed.lines[1].start, 12.5);
    Ok(())
}

#[rustfmt::skip]
fn cantus_3() -> Result<(), cantus::Error> {
    use cantus::{Aligner, Heard, Language, Lyrics, Options, ndarray::Array2};

    let labels = ["<pad>", "|", "A", "E", "I", "O", "U", "L"];
    let best = [0, 0, 7, 0, 2, 1, 0, 7, 5, 0];
    let logits = Array2::from_shape_fn((10, 8), |(frame, class)| if class == best[frame] { 9.0 } else { 0.0 });
    let heard = Heard::from_ctc(logits.view(), 0.02, &labels, 0)?;
    let timed = Aligner::new(Language::English)?.place(&heard, &Lyrics::parse("La lo")?, Options::default())?;
    assert_eq!(timed.lines[0].words[1].start, 0.14);
    Ok(())
}

#[rustfmt::skip]
#[expect(unused_variables)]
fn cantus_4() -> Result<(), cantus::Error> {
    use cantus::{Method, Separator};

    let (separator, song) = (Separator::new(Method::default())?, cantus::audio::read("song.mp3")?);
    let notes = separator.melody(&song)?.notes();
    separator.separate(&song)?.accompaniment.write_wav(std::fs::File::create("karaoke.wav")?)?;
    Ok(())
}

#[rustfmt::skip]
fn cantus_5() -> Result<(), cantus::Error> {
    use cantus::{Detector, Transcriber, language::LanguageIdentifier};

    let song = cantus::audio::read("song.mp3")?;
    print!("{}", Detector::new()?.detect(&song)?.to_labels());
    if LanguageIdentifier::new()?.identify(&song)?.label() == "en" {
        print!("{}", Transcriber::new()?.transcribe(&song)?.to_text());
    }
    Ok(())
}

#[rustfmt::skip]
fn cantus_6() -> Result<(), cantus::Error> {
    use cantus::classify::{Discriminant, Fit, Predict};
    use cantus::eval::{Confusion, grouped_folds};
    use cantus::ndarray::{Array1, Array2, Axis};

    let songs: Vec<usize> = (0..40).map(|row| row / 10).collect();
    let labels = Array1::from_iter(songs.iter().map(|song| song % 2));
    let feature = Array2::from_shape_fn((40, 1), |(row, _)| 3.0 * labels[row] as f32 + (row as f32).sin());
    for fold in grouped_folds(&songs, 4)? {
        let part = |rows: &[usize]| (feature.select(Axis(0), rows), labels.select(Axis(0), rows).to_vec());
        let (train, test) = (part(&fold.train), part(&fold.test));
        let found = Discriminant::Linear.fit(train.0.view(), &train.1)?.predict(test.0.view())?;
        assert_eq!(Confusion::new(&test.1, &found)?.accuracy(), 1.0);
    }
    Ok(())
}

#[rustfmt::skip]
#[expect(unused_variables)]
fn docs_detect() -> Result<(), cantus::Error> {
    let segments = cantus::Detector::new()?.detect(&cantus::audio::read("song.mp3")?)?;
    Ok(())
}

#[rustfmt::skip]
#[expect(unused_variables)]
fn docs_language(audio: cantus::Audio, lyrics: cantus::Lyrics) -> Result<(), cantus::Error> {
    let ranking = cantus::language::LanguageIdentifier::new()?.identify(&audio)?;
    let written = cantus::language_of(&lyrics)?;
    Ok(())
}

#[rustfmt::skip]
#[expect(unused_variables)]
fn docs_search(audio: cantus::Audio) -> Result<(), cantus::Error> {
    use cantus::search::{Index, Searcher};

    let mut index = Index::default();
    index.add_folder("lyrics".as_ref())?;
    let matches = Searcher::new()?.query(&index, &audio)?;
    Ok(())
}

#[rustfmt::skip]
fn docs_singer(ann: cantus::Audio, bo: cantus::Audio, query: cantus::Audio) -> Result<(), cantus::Error> {
    use cantus::singer::{SingersParams, TimbreExtractor};

    let (extractor, params) = (TimbreExtractor::new()?, SingersParams::default());
    let [ann, bo, query] = [&ann, &bo, &query].map(|audio| extractor.timbre(audio, params.preparation));
    let singers = params.fit(&[(&ann?, "Ann"), (&bo?, "Bo")])?;
    println!("{}", singers.identify(&query?)?.label());
    Ok(())
}

#[rustfmt::skip]
fn docs_transcribe(audio: cantus::Audio) -> Result<(), cantus::Error> {
    let transcript = cantus::Transcriber::new()?.transcribe(&audio)?;
    print!("{}", transcript.to_text());
    Ok(())
}

/// The programs name their files from the current folder, so they are one test.
#[test]
fn the_programs_of_the_released_manual_run() -> Outcome {
    let demo = std::fs::canonicalize("../../examples/demo")?;
    let folder = tempfile::tempdir()?;
    std::env::set_current_dir(&folder)?;
    std::fs::create_dir("lyrics")?;
    for name in ["song.mp3", "chanson.flac"] {
        std::fs::copy(demo.join("song.mp3"), name)?;
    }
    for name in ["lyrics.txt", "lyrics/star.txt"] {
        std::fs::copy(demo.join("lyrics.txt"), name)?;
    }
    let song = || cantus::audio::read("song.mp3");
    let lyrics = || cantus::read_lyrics("lyrics.txt");

    readme()?;
    cantus_audio()?;
    cantus_classify()?;
    cantus_eval()?;
    cantus_features()?;
    cantus_hmm()?;
    cantus_lm()?;
    cantus_lyrics()?;
    cantus_math()?;
    cantus_nn()?;
    cantus_separate()?;
    cantus_1()?;
    cantus_2()?;
    cantus_3()?;
    cantus_4()?;
    cantus_5()?;
    cantus_6()?;
    docs_detect()?;
    docs_language(song()?, lyrics()?)?;
    docs_search(song()?)?;
    docs_singer(song()?, song()?, song()?)?;
    docs_transcribe(song()?)?;
    Ok(())
}
