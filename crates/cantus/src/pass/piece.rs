//! A piece of the audio, and what has been computed of it.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use cantus_audio::Layout;
use cantus_features::song::{MidSide, RATE};

use crate::Error;

/// The samples of a piece with its context.
pub(super) struct Stretch {
    pub samples: Vec<f32>,
    pub layout: Layout,
    pub rate: u32,
    pub own: Range<usize>,
}

impl Stretch {
    fn window(&self) -> Window<'_> {
        Window { samples: &self.samples, layout: self.layout, rate: self.rate, own: self.own.clone() }
    }
}

/// A view of a piece with some context on each side. The recording's ends have none.
#[derive(Clone)]
pub(crate) struct Window<'a> {
    /// Interleaved.
    pub samples: &'a [f32],
    pub layout: Layout,
    pub rate: u32,
    /// The sample frames that belong to this piece and to no other.
    pub own: Range<usize>,
}

impl Window<'_> {
    /// The same with at most `context` sample frames on each side.
    pub fn narrowed(&self, context: usize) -> Self {
        let channels = self.layout.channels();
        let first = self.own.start.saturating_sub(context);
        let end = self.samples.len().min((self.own.end + context) * channels);
        Self {
            samples: &self.samples[first * channels..end],
            own: self.own.start - first..self.own.end - first,
            ..*self
        }
    }

    /// Mid and side, of a window at the models' rate.
    pub fn mid_side(&self) -> MidSide {
        debug_assert_eq!(self.rate, RATE);
        MidSide::from_interleaved(self.samples, self.layout.channels())
    }

    /// Its own part, in frames that are `hop` samples apart.
    pub fn own_frames(&self, hop: usize) -> Range<usize> {
        self.own.start / hop..self.own.end.div_ceil(hop)
    }
}

/// What a model computed of a piece, under the model's address.
struct Cached {
    model: usize,
    value: Arc<dyn Any + Send + Sync>,
}

/// About 24 s of the audio.
pub(crate) struct Piece {
    pub(super) index: usize,
    /// At the models' rate, and then at the audio's own if a stage needs that.
    stretches: Vec<Stretch>,
    cache: Mutex<Vec<Cached>>,
}

impl Piece {
    pub(super) fn new(index: usize, resampled: Stretch, native: Option<Stretch>) -> Self {
        Self { index, stretches: [resampled].into_iter().chain(native).collect(), cache: Mutex::default() }
    }

    /// The samples at the models' rate that belong to it.
    pub(super) fn length(&self) -> usize {
        self.stretches[0].own.len()
    }

    /// Mono or stereo at the models' rate, with `context` samples on each side. The stage must have asked for them.
    pub fn window(&self, context: usize) -> Window<'_> {
        self.stretches[0].window().narrowed(context)
    }

    /// All channels at their own rate with a second of context, for a stage that asked for them.
    #[cfg(feature = "separate")]
    pub fn native(&self) -> Window<'_> {
        self.stretches[self.stretches.len() - 1].window()
    }

    /// What `compute` gives, which runs only the first time that a `T` is wanted of this model. A type must stand
    /// for one computation.
    pub fn once<T: Send + Sync + 'static, M: ?Sized>(
        &self,
        model: &Arc<M>,
        compute: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        let model = Arc::as_ptr(model).addr();
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let of_model = |cached: &&Cached| cached.model == model;
        let known = cache().iter().filter(of_model).find_map(|cached| cached.value.clone().downcast().ok());
        if let Some(value) = known {
            return Ok(value);
        }
        let value = Arc::new(compute()?);
        cache().push(Cached { model, value: value.clone() });
        Ok(value)
    }
}
