use serde::{Deserialize, Serialize};

/// What is minimised between the data `v` and its model `m`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cost {
    /// `(v - m)²`
    Euclidean,
    /// `v ln(v / m) - v + m`
    KullbackLeibler,
    /// `v / m - ln(v / m) - 1`
    ItakuraSaito,
}

/// The settings of a factorisation.
///
/// ```
/// use cantus_separate::NmfParams;
///
/// let frames = ndarray::array![[1.0_f32, 2.0], [3.0, 6.0]];
/// let model = NmfParams::new(1).fit(frames.view(), None)?.model()?;
/// assert!((model[[1, 1]] - 6.0).abs() < 1e-3);
/// # Ok::<(), cantus_separate::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NmfParams {
    /// The number of bases that are learned.
    pub components: usize,
    /// The cost.
    pub cost: Cost,
    /// The number of updates.
    pub iterations: usize,
    /// The share of its last growth that each value keeps, from 0 to 1. At 0.9 a cost is reached in half the updates;
    /// 0 gives the textbook's updates, which never raise the cost.
    pub momentum: f64,
    /// The seed of the random start.
    pub seed: u64,
}

impl NmfParams {
    /// `components` bases, the Kullback-Leibler cost, and 60 updates with a momentum of 0.9.
    pub fn new(components: usize) -> Self {
        Self { components, cost: Cost::KullbackLeibler, iterations: 60, momentum: 0.9, seed: 0 }
    }
}
