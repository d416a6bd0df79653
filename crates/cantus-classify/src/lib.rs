#![doc = include_str!("../README.md")]

mod centroids;
mod chain;
mod classifier;
mod divergence;
mod error;
mod frames;
mod gaussian;
mod gmm;
mod kmeans;
mod knn;
mod label;
mod method;
mod smooth;
mod stack;
mod svm;
mod thin;
mod transform;

pub use centroids::Centroids;
pub use chain::{Chain, ChainParams};
pub use classifier::{Classifier, Fit, Predict};
pub use divergence::{Divergence, DivergenceParams};
pub use error::Error;
pub use gaussian::{Densities, Discriminant, MixturesParams};
pub use gmm::{Covariance, Gmm, GmmBank, GmmParams, GmmStats};
pub use kmeans::{KMeans, KMeansParams};
pub use knn::{Knn, KnnParams};
pub use label::{Label, MAX_CLASSES};
pub use method::Method;
pub use smooth::median_smoothed;
pub use stack::{stack_columns, stack_rows};
pub use svm::{ClassWeights, Kernel, Svm, SvmParams};
pub use transform::{Power, Step, Transform};
