//! The geometry of a layer.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::{Error, require};

/// Output values computed together (384 KB), so that all taps find them in the cache.
const BLOCK_VALUES: usize = 96 * 1024;
/// These limits bound the memory that a stored model can ask for.
const MAX_SIZE: usize = 1 << 14;
const MAX_TAPS: usize = 63;
const MAX_DILATION: usize = 256;

/// The geometry of a layer.
///
/// A window of `span` values slides along the input in steps of `step`, and each position gives `outputs`
/// values. With frames laid out as bands by channels, that is a convolution over frequency; a window as wide
/// as the frame is a dense layer. The last windows of a frame run on into the next, which needs no padding.
/// The same is done at `taps` frames, `dilation` apart and centred on the output frame, and summed: that is a
/// time-delay (TDNN) layer, or a dilated convolution over time.
///
/// ```
/// use cantus_nn::Shape;
///
/// // 40 bands of 2 channels. A window of 3 bands at every second band makes 8 channels.
/// let shape = Shape { span: 3 * 2, step: 2 * 2, ..Shape::dense(40 * 2, 8) };
/// assert_eq!((shape.positions(), shape.width()), (20, 20 * 8));
/// ```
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
    /// The frames from one tap to the next.
    pub dilation: usize,
    /// Whether each input frame is first scaled to a root mean square of 1 (RMSNorm).
    pub normalise: bool,
    /// Whether negative outputs become 0 (ReLU).
    pub rectify: bool,
    /// Whether the input is then added (a residual connection).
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
        require(sizes.iter().all(|size| (1..=MAX_SIZE).contains(size)), "sizes must be between 1 and 16384")?;
        require(
            self.inputs.is_multiple_of(self.step) && self.step <= self.span,
            "the step must divide the frame and fit the span",
        )?;
        require(self.width() <= MAX_SIZE, "an output frame must have at most 16384 values")?;
        require(self.taps % 2 == 1 && self.taps <= MAX_TAPS, "taps must be odd and at most 63")?;
        require((1..=MAX_DILATION).contains(&self.dilation), "the dilation must be between 1 and 256")?;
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

    /// The receptive field, as the frames to each side that an output frame depends on.
    pub fn receptive_field(&self) -> usize {
        let overhang = self.span.saturating_sub(self.step);
        self.taps / 2 * self.dilation + overhang.div_ceil(self.inputs.max(1))
    }

    /// The matrix products that make up the layer for an input of `frames` frames.
    pub fn products(&self, frames: usize) -> impl Iterator<Item = Tap> {
        let block = (BLOCK_VALUES / self.width().max(1)).max(1);
        let blocks = (0..frames).step_by(block).map(move |first| first..frames.min(first + block));
        blocks
            .flat_map(move |block| (0..self.taps).filter_map(move |tap| self.tap(tap, block.clone(), frames)))
    }

    /// What tap number `tap` adds to the output frames `block`, unless it reads only beyond the input's ends.
    fn tap(&self, tap: usize, block: Range<usize>, frames: usize) -> Option<Tap> {
        // Output frame `t` reads input frame `t + offset - centre`.
        let offset = tap * self.dilation;
        let centre = self.taps / 2 * self.dilation;
        let start = block.start.max(centre.saturating_sub(offset));
        let end = block.end.min((frames + centre).saturating_sub(offset));
        (start < end).then(|| Tap {
            weight_rows: tap * self.span..(tap + 1) * self.span,
            positions: start * self.positions()..end * self.positions(),
            input_start: (start + offset - centre) * self.inputs,
        })
    }
}
