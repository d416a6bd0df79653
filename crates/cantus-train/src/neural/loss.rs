//! Frame-level losses.

use std::ops::Range;

use cantus::acoustic::NeuralModel;

use crate::take::Label;

/// Added to every posterior, since tiny ones would fill the gradient with slow subnormal numbers.
pub const POSTERIOR_FLOOR: f32 = 1e-9;

/// The sigmoid, kept off subnormal numbers.
pub fn logistic(logit: f32) -> f32 {
    (1.0 + (-logit.max(-15.0)).exp()).recip()
}

/// Turns logits into posteriors.
pub fn floored_softmax(row: &mut [f32]) {
    cantus_math::softmax(row);
    for posterior in row {
        *posterior += POSTERIOR_FLOOR;
    }
}

/// The classes that a label allows.
fn classes(label: Label) -> Range<usize> {
    match label {
        Label::Rest => NeuralModel::NO_VOICE..NeuralModel::CLASSES,
        Label::Voice => 0..NeuralModel::NO_VOICE,
        Label::Part(phone, part) => {
            let class = NeuralModel::classes(phone).start + part;
            class..class + 1
        }
    }
}

/// The cross-entropy of a clip's frames. Where a label allows several classes, it is that of their summed posterior.
pub struct CrossEntropy {
    pub loss: f64,
    /// By the logits.
    pub gradient: Vec<f32>,
    /// The frames of each class. A frame that allows several is shared by their posteriors.
    pub counts: Vec<f64>,
}

impl CrossEntropy {
    pub fn new(logits: &[f32], labels: &[Label]) -> Self {
        let mut loss = 0.0;
        let mut gradient = logits.to_vec();
        let mut counts = vec![0.0; NeuralModel::CLASSES];
        for (row, &label) in gradient.chunks_exact_mut(NeuralModel::CLASSES).zip(labels) {
            floored_softmax(row);
            let allowed = cantus_math::sum(&row[classes(label)]);
            loss -= f64::from(allowed.ln());
            for class in classes(label) {
                let target = row[class] / allowed;
                counts[class] += f64::from(target);
                row[class] -= target;
            }
        }
        Self { loss, gradient, counts }
    }

    /// The loss of voice activity detection (VAD) alone: any phone against no voice.
    pub fn of_voice_activity(logits: &[f32], labels: &[Label]) -> Self {
        let activity = |&label| if label == Label::Rest { Label::Rest } else { Label::Voice };
        Self::new(logits, &labels.iter().map(activity).collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use cantus_lyrics::Phone;

    use super::*;
    use crate::Rng;

    #[test]
    fn gradients_match_finite_differences() {
        let rng = &mut Rng::new("test", 0);
        let labels = [Label::Rest, Label::Voice, Label::Part(Phone::from_name("EH").unwrap(), 1)];
        let logits: Vec<f32> = (0..labels.len() * NeuralModel::CLASSES).map(|_| rng.normal()).collect();
        for objective in [CrossEntropy::new, CrossEntropy::of_voice_activity] {
            let before = objective(&logits, &labels);
            assert_abs_diff_eq!(before.counts.iter().sum::<f64>(), 3.0, epsilon = 1e-5);
            for (index, &slope) in before.gradient.iter().enumerate() {
                let mut nudged = logits.clone();
                nudged[index] += 0.01;
                let measured = (objective(&nudged, &labels).loss - before.loss) / 0.01;
                assert_abs_diff_eq!(measured, f64::from(slope), epsilon = 2e-3);
            }
        }
    }
}
