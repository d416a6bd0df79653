use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Error, require};

/// The form of a layer.
///
/// A window of `span` values slides along the input in steps of `step`, and each position gives `outputs`
/// values. With frames laid out as bands by channels, that is a convolution over frequency; a window as wide
/// as the frame is a dense layer. The last windows of a frame run on into the next, which needs no padding.
/// The same is done at `taps` frames, `dilation` apart and centred on the output frame, and summed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// The values in an input frame, a multiple of `step`.
    pub inputs: usize,
    /// The values under the window.
    pub span: usize,
    /// The values between positions.
    pub step: usize,
    /// The values made at each position.
    pub outputs: usize,
    /// The frames read; an odd number.
    pub taps: usize,
    /// The distance between them.
    pub dilation: usize,
    /// Whether each input frame is first scaled to a root mean square of 1.
    pub normalise: bool,
    /// Whether negative outputs become 0.
    pub rectify: bool,
    /// Whether the input is then added.
    pub residual: bool,
}

/// What one tap reads for a run of output positions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tap {
    /// Its rows of the weights.
    pub weight_rows: Range<usize>,
    /// The output positions, counted over all frames, for which its frame exists.
    pub positions: Range<usize>,
    /// Where the first one's window starts in the input.
    pub input_start: usize,
}

/// Output values computed together, so that all taps find them in the cache.
const BLOCK_VALUES: usize = 96 * 1024;

impl Shape {
    /// A rectified dense layer on single frames.
    pub fn dense(inputs: usize, outputs: usize) -> Self {
        Self {
            inputs,
            span: inputs,
            step: inputs,
            outputs,
            taps: 1,
            dilation: 1,
            normalise: false,
            rectify: true,
            residual: false,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let sizes = [self.inputs, self.span, self.step, self.outputs];
        require(sizes.iter().all(|size| (1..=1 << 14).contains(size)), "sizes must be between 1 and 16384")?;
        require(
            self.inputs.is_multiple_of(self.step) && self.step <= self.span,
            "the step must divide the frame and fit the span",
        )?;
        require(self.width() <= 1 << 14, "an output frame must have at most 16384 values")?;
        require(
            self.taps % 2 == 1 && self.taps < 64 && (1..=256).contains(&self.dilation),
            "taps must be odd and near",
        )?;
        require(!self.residual || self.width() == self.inputs, "a residual layer must keep its width")
    }

    /// The window's positions in a frame.
    pub fn positions(&self) -> usize {
        self.inputs / self.step.max(1)
    }

    /// The values in an output frame.
    pub fn width(&self) -> usize {
        self.positions() * self.outputs
    }

    /// The frames to each side that an output frame depends on.
    pub fn receptive_field(&self) -> usize {
        self.taps / 2 * self.dilation + self.span.saturating_sub(self.step).div_ceil(self.inputs.max(1))
    }

    /// The matrix products that make up the layer for an input of `frames` frames.
    pub fn products(&self, frames: usize) -> impl Iterator<Item = Tap> {
        let block = (BLOCK_VALUES / self.width().max(1)).max(1);
        let product = move |first: usize, tap: usize| {
            let (ahead, centre) = (tap * self.dilation, self.taps / 2 * self.dilation);
            let start = first.max(centre.saturating_sub(ahead));
            let end = (first + block).min(frames).min((frames + centre).saturating_sub(ahead));
            (start < end).then(|| Tap {
                weight_rows: tap * self.span..(tap + 1) * self.span,
                positions: start * self.positions()..end * self.positions(),
                input_start: (start + ahead - centre) * self.inputs,
            })
        };
        (0..frames)
            .step_by(block)
            .flat_map(move |first| (0..self.taps).filter_map(move |tap| product(first, tap)))
    }
}
