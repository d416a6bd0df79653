//! `time-mfcc SAMPLES.npy OUT.npy RUNS` prints the best time for the MFCCs that `peers/compare.py` asks of
//! librosa. Planning is timed too, since librosa does it in every call.

use std::time::Instant;

use cantus::features::{Extract, Mfcc, MfccConfig, StftConfig};
use cantus::ndarray::Array1;

fn main() -> anyhow::Result<()> {
    let [_, input, output, runs] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("usage: time-mfcc SAMPLES.npy OUT.npy RUNS");
    };
    let signal: Array1<f32> = ndarray_npy::read_npy(input)?;
    let mut config = MfccConfig { coefficients: 13, ..MfccConfig::librosa(16_000) };
    (config.mel.stft, config.mel.bank.bands) = (StftConfig::new(512, 160), 40);
    let mut best = f64::INFINITY;
    for _ in 0..runs.parse()? {
        let start = Instant::now();
        let frames = Mfcc::new(&config)?.compute(&signal)?;
        best = best.min(start.elapsed().as_secs_f64());
        ndarray_npy::write_npy(output, &frames)?;
    }
    println!("{best}");
    Ok(())
}
