//! `time-library TASK IN.npy OUT.npy RUNS` prints the best time for a task that `peers/compare.py` also asks of a
//! peer. Planning is timed too, since the peers do it in every call.

use std::time::Instant;

use anyhow::{Result, bail};
use cantus::features::{Extract, Mfcc, MfccConfig, Pitch, Pyin, StftConfig, YinConfig};
use cantus::ndarray::{Array2, ArrayView2, Axis};
use cantus::separate::NmfParams;
use cantus::{Audio, Method, Separator};

fn column(pitches: &[Pitch]) -> Array2<f32> {
    Array2::from_shape_fn((pitches.len(), 1), |(frame, _)| pitches[frame].signed_hertz())
}

/// Signals are one row.
fn perform(task: &str, input: ArrayView2<f32>, separator: &Separator) -> Result<Array2<f32>> {
    Ok(match task {
        "mfcc" => {
            let mut config = MfccConfig { coefficients: 13, ..MfccConfig::librosa(16_000) };
            (config.mel.stft, config.mel.bank.bands) = (StftConfig::new(512, 160), 40);
            Mfcc::new(&config)?.compute(input.row(0))?
        }
        "pyin" => column(
            &Pyin::new(&YinConfig { frame_length: 1024, ..YinConfig::singing(16_000) })?
                .track(input.row(0))?,
        ),
        "melody" => column(&separator.melody(&Audio::new(input.row(0).to_vec(), 1, 44_100)?)?.pitches),
        "nmf" => {
            let nmf = NmfParams::new(32).fit(input, None)?;
            cantus::ndarray::concatenate(Axis(0), &[nmf.activations.view(), nmf.bases.t()])?
        }
        _ => bail!("the task must be mfcc, pyin, melody or nmf"),
    })
}

fn main() -> Result<()> {
    let [_, task, input, output, runs] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: time-library TASK IN.npy OUT.npy RUNS");
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let (input, separator): (Array2<f32>, _) =
        (ndarray_npy::read_npy(input)?, Separator::new(Method::default())?);
    let mut best = f64::INFINITY;
    for _ in 0..runs.parse()? {
        let start = Instant::now();
        let result = perform(task, input.view(), &separator)?;
        best = best.min(start.elapsed().as_secs_f64());
        ndarray_npy::write_npy(output, &result)?;
    }
    println!("{best}");
    Ok(())
}
