//! The result of scoring.

use std::path::PathBuf;

use cantus::audio::Damage;

/// Metrics by name.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Figures {
    /// The names and values, the main one first.
    pub values: Vec<(String, f64)>,
    /// The audio files of which a part could not be decoded, and was scored as silence.
    pub damaged: Vec<(PathBuf, Vec<Damage>)>,
}

impl Figures {
    /// The value of one metric.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.values.iter().find(|(own, _)| own == name).map(|&(_, value)| value)
    }

    pub(super) fn of(values: &[(&str, f64)]) -> Self {
        let values = values.iter().map(|&(name, value)| (name.into(), value)).collect();
        Self { values, damaged: Vec::new() }
    }

    /// The mean over songs that have the same metrics.
    pub(super) fn mean(songs: Vec<Self>) -> Self {
        let count = songs.len() as f64;
        let mut mean = songs.into_iter().reduce(Self::plus).unwrap_or_default();
        for (_, value) in &mut mean.values {
            *value /= count;
        }
        mean
    }

    fn plus(mut self, other: Self) -> Self {
        for ((_, total), (_, value)) in self.values.iter_mut().zip(other.values) {
            *total += value;
        }
        self.damaged.extend(other.damaged);
        self
    }
}
