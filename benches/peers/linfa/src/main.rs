//! `time-linfa knn|svm RUNS OUT.npy FRAMES.npy LABELS.npy QUERIES.npy` does what `time-library` does.

use std::time::Instant;

use linfa::prelude::*;
use linfa_nn::{CommonNearestNeighbour, NearestNeighbour, distance::L2Dist};
use ndarray::Array2;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let read = |place: usize| ndarray_npy::read_npy::<_, Array2<f32>>(&arguments[place]);
    let frames = read(4)?;
    let labels = read(5)?.row(0).mapv(|label| label > 0.5);
    let queries = read(6)?;
    let width = frames.var(0.0) * frames.ncols() as f32;
    let data = Dataset::new(frames, labels);
    let mut best = f64::INFINITY;
    let mut classes = Vec::new();
    for _ in 0..arguments[2].parse()? {
        let start = Instant::now();
        if arguments[1] == "svm" {
            let model = linfa_svm::Svm::<f32, bool>::params()
                .pos_neg_weights(1.0, 1.0)
                .eps(1e-3)
                .gaussian_kernel(width)
                .fit(&data)?;
            best = best.min(start.elapsed().as_secs_f64());
            classes = model.predict(&queries).to_vec();
        } else {
            let index = CommonNearestNeighbour::KdTree.from_batch(data.records(), L2Dist)?;
            let vote = |query| {
                Ok(index.k_nearest(query, 5)?.iter().filter(|(_, row)| data.targets()[*row]).count() > 2)
            };
            classes = queries.rows().into_iter().map(vote).collect::<Result<_, linfa_nn::NnError>>()?;
            best = best.min(start.elapsed().as_secs_f64());
        }
    }
    ndarray_npy::write_npy(
        &arguments[3],
        &Array2::from_shape_fn((classes.len(), 1), |(row, _)| f32::from(classes[row])),
    )?;
    println!("{best}");
    Ok(())
}
