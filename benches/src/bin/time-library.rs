//! `time-library TASK RUNS OUT.npy INPUT…` prints the best time for a task that `peers/compare.py` also asks of a
//! peer, and saves the result for it to check. Planning is timed wherever the peers do it in every call.

use std::time::Instant;

use anyhow::{Result, bail};
use cantus::audio::Decoder;
use cantus::classify::{Fit, GmmParams, Kernel, KnnParams, Predict, SvmParams};
use cantus::features::{Extract, Mfcc, MfccConfig, Pitch, Pyin, StftConfig, YinConfig};
use cantus::hmm::Hmm;
use cantus::ndarray::{Array1, Array2, Axis, concatenate};
use cantus::separate::NmfParams;
use cantus::{Aligner, Audio, Language, Method, Separator};

/// The rate of the signals in hertz, but for that of `melody`.
const RATE: u32 = 16_000;
const MELODY_RATE: u32 = 44_100;
const NMF_COMPONENTS: usize = 32;

/// Inputs and results are matrices. A signal or a list of labels is one row.
type Matrix = Array2<f32>;

fn column(values: impl IntoIterator<Item = f32>) -> Matrix {
    Array1::from_iter(values).insert_axis(Axis(1))
}

fn pitch_column(pitches: Vec<Pitch>) -> Matrix {
    column(pitches.into_iter().map(Pitch::signed_hertz))
}

fn number_column(numbers: Vec<usize>) -> Matrix {
    column(numbers.into_iter().map(|number| number as f32))
}

fn classes(labels: &Matrix) -> Vec<usize> {
    labels.iter().map(|&label| label as usize).collect()
}

/// The tasks, each of which times one call.
struct Timer {
    runs: usize,
}

impl Timer {
    /// Prints the best time in seconds, and returns the last result.
    fn time<T, E: Into<anyhow::Error>>(&self, mut work: impl FnMut() -> Result<T, E>) -> Result<T> {
        let mut best = f64::INFINITY;
        let mut runs_done = 0;
        loop {
            let start = Instant::now();
            let result = work().map_err(Into::into)?;
            best = best.min(start.elapsed().as_secs_f64());
            runs_done += 1;
            if runs_done >= self.runs {
                println!("{best}");
                return Ok(result);
            }
        }
    }

    fn decode(&self, path: &str) -> Result<Matrix> {
        let audio = self.time(|| Decoder::open(path)?.mono()?.resampled(RATE)?.read_to_end())?;
        Ok(Array1::from(audio.into_samples()).insert_axis(Axis(0)))
    }

    fn mfcc(&self, signal: &Matrix) -> Result<Matrix> {
        let mut config = MfccConfig::librosa(RATE);
        config.coefficients = 13;
        config.mel.stft = StftConfig::new(512, 160);
        config.mel.bank.bands = 40;
        let mut plan = Mfcc::new(&config)?;
        self.time(|| plan.compute(signal.row(0)))
    }

    fn pyin(&self, signal: &Matrix) -> Result<Matrix> {
        let mut config = YinConfig::singing(RATE);
        config.frame_length = 1024;
        Ok(pitch_column(self.time(|| Pyin::new(&config)?.track(signal.row(0)))?))
    }

    fn melody(&self, signal: &Matrix) -> Result<Matrix> {
        let separator = Separator::new(Method::default())?;
        let audio = Audio::new(signal.row(0).to_vec(), 1, MELODY_RATE)?;
        Ok(pitch_column(self.time(|| separator.melody(&audio))?.pitches))
    }

    /// The activations above the transposed bases.
    fn nmf(&self, frames: &Matrix, iterations: Option<usize>) -> Result<Matrix> {
        let mut params = NmfParams::new(NMF_COMPONENTS);
        params.iterations = iterations.unwrap_or(params.iterations);
        let nmf = self.time(|| params.fit(frames.view(), None))?;
        Ok(concatenate(Axis(0), &[nmf.activations.view(), nmf.bases.t()])?)
    }

    fn gmm(&self, frames: &Matrix) -> Result<Matrix> {
        let mut params = GmmParams::new(64);
        params.iterations = 20;
        params.tolerance = 0.0;
        let gmm = self.time(|| params.fit(frames.view()))?;
        Ok(column(gmm.log_likelihoods(frames.view())?))
    }

    /// Times fitting and prediction, since fitting only stores the frames.
    fn knn(&self, frames: &Matrix, labels: &Matrix, queries: &Matrix) -> Result<Matrix> {
        let labels = classes(labels);
        let params = KnnParams::new(5);
        Ok(number_column(self.time(|| params.fit(frames.view(), &labels)?.predict(queries.view()))?))
    }

    /// Times fitting only.
    fn svm(&self, frames: &Matrix, labels: &Matrix, queries: &Matrix) -> Result<Matrix> {
        let labels = classes(labels);
        let params = SvmParams::new(Kernel::Rbf { gamma: None });
        let svm = self.time(|| params.fit(frames.view(), &labels))?;
        Ok(number_column(svm.predict(queries.view())?))
    }

    fn viterbi(&self, scores: &Matrix, transitions: &Matrix) -> Result<Matrix> {
        let states = transitions.nrows();
        let hmm = Hmm::new(Array1::from_elem(states, 1.0 / states as f64), transitions.mapv(f64::from))?;
        Ok(number_column(self.time(|| hmm.viterbi(scores))?.states))
    }

    /// The start of each word.
    fn align(&self, signal: &Matrix, lyrics: &str) -> Result<Matrix> {
        let aligner = Aligner::new(Language::English)?;
        let lyrics = cantus::read_lyrics(lyrics)?;
        let audio = Audio::new(signal.row(0).to_vec(), 1, RATE)?;
        let timed = self.time(|| aligner.align(&audio, &lyrics))?;
        Ok(column(timed.words().map(|word| word.start as f32)))
    }

    /// The log probability of each line.
    fn lm_query(&self, model: &str, text: &str) -> Result<Matrix> {
        let model = cantus::lm::Model::open(model)?;
        let text = std::fs::read_to_string(text)?;
        self.time(|| anyhow::Ok(column(text.lines().map(|line| model.sentence(line) as f32))))
    }

    fn perform(&self, task: &str, inputs: &[String]) -> Result<Matrix> {
        let (arrays, files): (Vec<&String>, Vec<&String>) =
            inputs.iter().partition(|path| path.ends_with(".npy"));
        let arrays: Vec<Matrix> = arrays.into_iter().map(ndarray_npy::read_npy).collect::<Result<_, _>>()?;
        match (task, &arrays[..], &files[..]) {
            ("decode", [], [audio]) => self.decode(audio),
            ("mfcc", [signal], []) => self.mfcc(signal),
            ("pyin", [signal], []) => self.pyin(signal),
            ("melody", [signal], []) => self.melody(signal),
            ("nmf", [frames], []) => self.nmf(frames, None),
            ("nmf-100-updates", [frames], []) => self.nmf(frames, Some(100)),
            ("gmm", [frames], []) => self.gmm(frames),
            ("knn", [frames, labels, queries], []) => self.knn(frames, labels, queries),
            ("svm", [frames, labels, queries], []) => self.svm(frames, labels, queries),
            ("viterbi", [scores, transitions], []) => self.viterbi(scores, transitions),
            ("align", [signal], [lyrics]) => self.align(signal, lyrics),
            ("lm_query", [], [model, text]) => self.lm_query(model, text),
            _ => bail!("the task or its inputs are not known"),
        }
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, task, runs, output, inputs @ ..] = &arguments[..] else {
        bail!("usage: time-library TASK RUNS OUT.npy INPUT...");
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let result = Timer { runs: runs.parse()? }.perform(task, inputs)?;
    Ok(ndarray_npy::write_npy(output, &result)?)
}
