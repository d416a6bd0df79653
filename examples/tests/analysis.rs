//! One pass gives what each pipeline gives alone, from any source, with even progress.

pub mod common;

use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use cantus::acoustic::{AcousticModel, Classes, FrameScorer, MidSide};
use cantus::audio::{Decode, Layout};
use cantus::language::LanguageIdentifier;
use cantus::math::dot;
use cantus::ndarray::{Array2, s};
use cantus::{AcousticError, Aligner, Analysis, Audio, Detector, Error, Input, Language, Listener, Lyrics};
use cantus::{Method, Separator, Transcriber};

fn song() -> Audio {
    cantus::audio::read("demo/song.mp3").unwrap()
}

fn lyrics() -> Lyrics {
    cantus::read_lyrics("demo/lyrics.txt").unwrap()
}

fn separator() -> Separator {
    Separator::new(Method::default()).unwrap()
}

/// A user's model: it wraps the shipped network, counts its calls and may drop frames.
#[derive(Debug)]
struct Counting {
    model: AcousticModel,
    calls: Arc<AtomicUsize>,
    most_frames: usize,
}

impl Counting {
    fn new() -> Self {
        Self { model: AcousticModel::neural().unwrap(), calls: Arc::default(), most_frames: usize::MAX }
    }
}

impl FrameScorer for Counting {
    fn hop(&self) -> usize {
        self.model.hop()
    }

    fn context(&self) -> usize {
        self.model.context()
    }

    fn classes(&self) -> &Classes {
        self.model.classes()
    }

    fn score(&self, sound: &MidSide) -> Result<Array2<f32>, Error> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let scores = self.model.score(sound)?;
        let frames = scores.nrows().min(self.most_frames);
        Ok(scores.slice_move(s![..frames, ..]))
    }
}

#[test]
fn the_command_writes_what_the_single_commands_write() {
    let folder = common::scratch();
    let run = |line: &str| {
        let (ok, _, error) = common::run(folder.path(), line);
        assert!(ok, "{line}: {error}");
    };
    run("analyse song.mp3 --lyrics song.txt -o all");
    run("align song.mp3 song.txt -o lyrics.json");
    run("detect song.mp3 -o voice-activity.txt");
    run("language identify song.mp3 -o language.tsv");
    run("melody song.mp3 -o melody.csv");
    run("separate song.mp3 --vocals vocals.wav --accompaniment accompaniment.wav");
    let results: Vec<_> = folder.path().join("all").read_dir().unwrap().map(Result::unwrap).collect();
    assert_eq!(results.len(), 6);
    for result in results {
        let alone = std::fs::read(folder.path().join(result.file_name())).unwrap();
        assert!(std::fs::read(result.path()).unwrap() == alone, "{:?}", result.file_name());
    }
    assert!(common::run(folder.path(), "analyse song.mp3 -o all").2.contains("--overwrite"));
}

#[test]
fn a_users_model_runs_once_a_piece_for_all_pipelines() {
    let model = Counting::new();
    let calls = model.calls.clone();
    let listener = Listener::from(model);
    let aligner = Aligner::with_model(listener.clone(), Language::English).unwrap();
    let transcriber =
        Transcriber::of_phones(listener.clone(), cantus::phone_model(Language::English).unwrap()).unwrap();
    let lyrics = lyrics();
    let analysis =
        Analysis::new().with_heard(&listener).with_lyrics(&aligner, &lyrics).with_transcript(&transcriber);
    let findings = analysis.run(&song()).unwrap();

    // The demo has two pieces.
    assert_eq!(calls.load(Ordering::Relaxed), 2);
    assert_eq!(
        findings.lyrics.unwrap(),
        Aligner::new(Language::English).unwrap().align(&song(), &lyrics).unwrap()
    );
    assert!(findings.transcript.unwrap().tokens().count() > 50);
}

#[test]
fn a_model_that_gives_too_few_frames_is_refused() {
    let listener = Listener::from(Counting { most_frames: 10, ..Counting::new() });
    assert!(matches!(
        listener.listen(&song()),
        Err(Error::Acoustic(AcousticError::Frames { found: 10, .. }))
    ));
}

/// A user's decoder, with blocks of an odd size and no known length.
struct Blocks<'a>(std::slice::Chunks<'a, f32>, u32);

impl Decode for Blocks<'_> {
    fn rate(&self) -> u32 {
        self.1
    }

    fn channels(&self) -> usize {
        2
    }

    fn next_block(&mut self) -> Result<Option<&[f32]>, cantus::audio::Error> {
        Ok(self.0.next())
    }
}

#[test]
fn every_source_gives_the_same_result() {
    let song = song();
    let integers: Vec<i16> = song.samples().iter().map(|sample| (sample * 32_768.0) as i16).collect();
    let floats: Vec<f32> = integers.iter().map(|&sample| f32::from(sample) / 32_768.0).collect();
    let audio = Audio::new(floats.clone(), 2, song.rate()).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    audio.write_wav(file.as_file()).unwrap();

    let listener = Listener::from(AcousticModel::gmm().unwrap());
    let expected = listener.listen(&audio).unwrap();
    let inputs = [
        Input::from_f32(&floats, 2, song.rate()),
        Input::from_i16(&integers, 2, song.rate()),
        Input::from_decoder(Blocks(floats.chunks(2 * 997), song.rate())),
        Input::open(file.path()).unwrap(),
        Input::from_reader(file.reopen().unwrap()).unwrap(),
    ];
    for (index, input) in inputs.into_iter().enumerate() {
        assert!(listener.listen(input).unwrap().emissions() == expected.emissions(), "source {index}");
    }
}

#[test]
fn impossible_samples_are_refused() {
    let detector = Detector::new().unwrap();
    let inputs = [
        Input::from_f32(&[], 1, 16_000),
        Input::from_f32(&[0.0; 3], 2, 16_000),
        Input::from_f32(&[0.0; 4], 0, 16_000),
        Input::from_i16(&[0; 4], 1, 0),
        Input::from_i16(&[0; 300], 300, 16_000),
        Input::from_f32(&[0.0, f32::NAN], 1, 16_000),
    ];
    for (index, input) in inputs.into_iter().enumerate() {
        assert!(matches!(detector.detect(input), Err(Error::Audio(_))), "input {index}");
    }
}

#[test]
fn every_pipeline_reports_rising_progress_and_can_be_cancelled() {
    let once = song().resampled(16_000).unwrap();
    let song = Audio::new(once.samples().repeat(3), 2, 16_000).unwrap();
    let lyrics = Lyrics::parse(&lyrics().to_plain().repeat(3)).unwrap();
    let aligner = Aligner::new(Language::English).unwrap();
    let transcriber = Transcriber::of_phones(
        AcousticModel::gmm().unwrap(),
        cantus::phone_model(Language::English).unwrap(),
    )
    .unwrap();
    type Pipeline<'a> = &'a dyn Fn(Input) -> Result<(), Error>;
    let pipelines: [(&str, Pipeline); 6] = [
        ("align", &|input| aligner.align(input, &lyrics).map(drop)),
        ("detect", &|input| Detector::new()?.detect(input).map(drop)),
        ("language", &|input| LanguageIdentifier::new()?.identify(input).map(drop)),
        ("separate", &|input| separator().separate(input).map(drop)),
        ("solo", &|input| cantus::solo_melody(input).map(drop)),
        ("transcribe", &|input| transcriber.transcribe(input).map(drop)),
    ];
    for (name, pipeline) in pipelines {
        let shares = Mutex::new(Vec::new());
        let record = |share: f32| {
            shares.lock().unwrap().push(share);
            true
        };
        pipeline(Input::from(&song).with_progress(&record)).unwrap();
        let shares = shares.into_inner().unwrap();
        // A piece is 0.28 of this song.
        let rises_evenly =
            shares.array_windows().all(|[before, after]| (0.0..0.3).contains(&(after - before)));
        assert!(rises_evenly && shares[0] == 0.0 && shares.ends_with(&[1.0]), "{name}: {shares:?}");

        let stop_early = |share: f32| share < 0.05;
        assert!(
            matches!(pipeline(Input::from(&song).with_progress(&stop_early)), Err(Error::Cancelled)),
            "{name}"
        );
    }
}

#[test]
fn a_voice_in_the_centre_of_surround_is_separated_as_in_stereo() {
    let song = song().resampled(16_000).unwrap();
    let stems = separator().separate(&song).unwrap();
    let centre = stems.voice.to_mono();
    let frames = || centre.iter().zip(stems.accompaniment.samples().as_chunks::<2>().0);
    let surround =
        frames().flat_map(|(&voice, &[left, right])| [left, right, voice, 0.0, 0.0, 0.0]).collect();
    let surround = Audio::with_layout(surround, Layout::standard(6), 16_000).unwrap();
    let stereo = Audio::new(surround.to_stereo(), 2, 16_000).unwrap();

    let from_surround = separator().separate(&surround).unwrap().voice;
    assert_eq!(from_surround.layout(), surround.layout());
    let expected = separator().separate(&stereo).unwrap().voice.into_samples();
    let error: Vec<f32> = from_surround.to_stereo().iter().zip(&expected).map(|(a, b)| a - b).collect();
    assert!(dot(&error, &error) < 1e-6 * dot(&expected, &expected));
}

#[test]
fn stems_cover_audio_of_every_length_around_a_piece() {
    let separator = separator().with_method(Method::Azimuth);
    let rate = 11_025;
    for frames in
        [24 * rate - 1, 24 * rate, 24 * rate + 1, 25 * rate - 1, 25 * rate, 25 * rate + 1, 49 * rate]
    {
        let samples: Vec<f32> = (0..2 * frames).map(|index| (index as f32 * 0.37).sin() * 0.3).collect();
        let stems = separator.separate(Input::from_f32(&samples, 2, rate as u32)).unwrap();
        let sums = stems.voice.samples().iter().zip(stems.accompaniment.samples()).map(|(a, b)| a + b);
        assert_eq!(stems.voice.frames(), frames);
        assert!(sums.zip(&samples).all(|(sum, sample)| (sum - sample).abs() < 1e-6), "{frames}");
    }
}
