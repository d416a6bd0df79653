//! `time-library TASK RUNS OUT.npy INPUT…` prints the best time for a task that `peers/compare.py` also asks of a
//! peer, and saves the result for it to check. Planning is timed wherever the peers do it in every call.

use std::time::Instant;

use anyhow::{Result, bail};
use cantus::classify::{Fit, GmmParams, Kernel, KnnParams, Predict, SvmParams};
use cantus::features::{Extract, Mfcc, MfccConfig, Pitch, Pyin, StftConfig, YinConfig};
use cantus::ndarray::{Array1, Array2, Axis, concatenate};
use cantus::separate::NmfParams;
use cantus::{Aligner, Audio, Language, Method, Separator};

fn column<T>(items: impl IntoIterator<Item = T>, value: impl Fn(T) -> f32) -> Array2<f32> {
    Array1::from_iter(items.into_iter().map(value)).insert_axis(Axis(1))
}

/// Prints the best time, and returns the last result.
fn timed<T, E: Into<anyhow::Error>>(runs: usize, mut work: impl FnMut() -> Result<T, E>) -> Result<T> {
    let mut best = f64::INFINITY;
    for run in 1.. {
        let (start, result) = (Instant::now(), work());
        best = best.min(start.elapsed().as_secs_f64());
        if run >= runs {
            println!("{best}");
            return result.map_err(Into::into);
        }
    }
    bail!("too many runs")
}

/// Signals and labels are one row.
fn perform(task: &str, runs: usize, paths: &[String]) -> Result<Array2<f32>> {
    let arrays = paths.iter().filter(|path| path.ends_with(".npy")).map(ndarray_npy::read_npy);
    let arrays: Vec<Array2<f32>> = arrays.collect::<Result<_, _>>()?;
    let numbers = |classes: Vec<usize>| column(classes, |class| class as f32);
    Ok(match (task, &arrays[..]) {
        ("decode", []) => {
            let samples = timed(runs, || {
                cantus::audio::Decoder::open(&paths[0])?.mono()?.resampled(16_000)?.read_to_end()
            })?;
            Array1::from(samples.into_samples()).insert_axis(Axis(0))
        }
        ("mfcc", [signal]) => {
            let mut config = MfccConfig { coefficients: 13, ..MfccConfig::librosa(16_000) };
            (config.mel.stft, config.mel.bank.bands) = (StftConfig::new(512, 160), 40);
            let mut plan = Mfcc::new(&config)?;
            timed(runs, || plan.compute(signal.row(0)))?
        }
        ("pyin", [signal]) => {
            let config = YinConfig { frame_length: 1024, ..YinConfig::singing(16_000) };
            column(timed(runs, || Pyin::new(&config)?.track(signal.row(0)))?, |pitch: Pitch| {
                pitch.signed_hertz()
            })
        }
        ("melody", [signal]) => {
            let (separator, audio) =
                (Separator::new(Method::default())?, Audio::new(signal.row(0).to_vec(), 1, 44_100)?);
            column(timed(runs, || separator.melody(&audio))?.pitches, |pitch| pitch.signed_hertz())
        }
        ("nmf" | "nmf-100-updates", [frames]) => {
            let mut params = NmfParams::new(32);
            params.iterations = if task == "nmf" { params.iterations } else { 100 };
            let nmf = timed(runs, || params.fit(frames.view(), None))?;
            concatenate(Axis(0), &[nmf.activations.view(), nmf.bases.t()])?
        }
        ("gmm", [frames]) => {
            let params = GmmParams { iterations: 20, tolerance: 0.0, ..GmmParams::new(64) };
            timed(runs, || params.fit(frames.view()))?.log_likelihoods(frames.view())?.insert_axis(Axis(1))
        }
        ("knn" | "svm", [frames, labels, queries]) => {
            let (frames, labels): (_, Vec<usize>) =
                (frames.view(), labels.iter().map(|&label| label as usize).collect());
            numbers(match task {
                "knn" => {
                    timed(runs, || KnnParams { neighbours: 5 }.fit(frames, &labels)?.predict(queries.view()))?
                }
                _ => timed(runs, || SvmParams::new(Kernel::Rbf { gamma: None }).fit(frames, &labels))?
                    .predict(queries.view())?,
            })
        }
        ("viterbi", [scores, moves]) => {
            let hmm = cantus::hmm::Hmm::new(
                Array1::from_elem(moves.nrows(), 1.0 / moves.nrows() as f64),
                moves.mapv(f64::from),
            )?;
            numbers(timed(runs, || hmm.viterbi(scores))?.states)
        }
        ("align", [signal]) => {
            let (aligner, lyrics) = (Aligner::new(Language::English)?, cantus::read_lyrics(&paths[1])?);
            let audio = Audio::new(signal.row(0).to_vec(), 1, 16_000)?;
            column(timed(runs, || aligner.align(&audio, &lyrics))?.words(), |word| word.start as f32)
        }
        ("lm_query", []) => {
            let (model, text) = (cantus::read_ngrams(&paths[0])?, std::fs::read_to_string(&paths[1])?);
            timed(runs, || anyhow::Ok(column(text.lines(), |line| model.sentence(line) as f32)))?
        }
        _ => bail!("the task or its inputs are not known"),
    })
}

fn main() -> Result<()> {
    let [_, task, runs, output, inputs @ ..] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: time-library TASK RUNS OUT.npy INPUT...");
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    Ok(ndarray_npy::write_npy(output, &perform(task, runs.parse()?, inputs)?)?)
}
