//! Scores singing that is not in the lyrics, as the best free sequence of sounds. The right words beat it because
//! they pay nothing for choosing their sounds, and wrong words lose to it, however clear or murky the recording.

use cantus_hmm::Unit;
use ndarray::Array2;

/// The weight of starting a unit: about one choice in twelve.
const ENTRY: f32 = -2.5;

/// Sets each frame's last score to what that frame adds to the best path through `units` in any order.
pub fn fill_last_column(scores: &mut Array2<f32>, units: &[Unit]) {
    let columns = scores.ncols();
    let mut paths = vec![0.0_f32; units.iter().map(|unit| unit.states.len()).sum()];
    let mut best_exit = 0.0;
    for row in scores.as_slice_mut().unwrap_or_default().chunks_exact_mut(columns) {
        let (fresh, mut states) = (best_exit + ENTRY, paths.iter_mut());
        best_exit = f32::NEG_INFINITY;
        for unit in units {
            let (mut arriving, mut exit) = (fresh, f32::NEG_INFINITY);
            for (state, path) in unit.states.iter().zip(&mut states) {
                let before = *path;
                *path = arriving.max(before + state.stay) + row[state.column];
                (arriving, exit) = (before + state.leave, *path + state.leave);
            }
            best_exit = best_exit.max(exit);
        }
        let gain = cantus_math::max(&paths);
        paths.iter_mut().for_each(|path| *path -= gain);
        (best_exit, row[columns - 1]) = (best_exit - gain, gain);
    }
}
