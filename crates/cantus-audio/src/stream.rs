//! The interface between a decoder and whatever listens to it.

use crate::damage::Damage;
use crate::error::Error;
use crate::layout::Layout;

/// Audio that is read block by block. Implement it to put your own decoder in the place of this crate's.
///
/// The rate and the channels stay the same for the whole stream. Blocks may have any number of whole frames.
///
/// ```
/// use cantus_audio::{Audio, Decode, Error};
///
/// /// A tenth of a second of silence, as often as it says.
/// struct Silence(usize);
///
/// impl Decode for Silence {
///     fn rate(&self) -> u32 {
///         16_000
///     }
///
///     fn channels(&self) -> usize {
///         1
///     }
///
///     fn next_block(&mut self) -> Result<Option<&[f32]>, Error> {
///         if self.0 == 0 {
///             return Ok(None);
///         }
///         self.0 -= 1;
///         Ok(Some(&[0.0; 1600]))
///     }
/// }
///
/// assert_eq!(Audio::from_decoder(Silence(20))?.seconds(), 2.0);
/// # Ok::<(), Error>(())
/// ```
pub trait Decode {
    /// The sample rate in hertz.
    fn rate(&self) -> u32;

    /// The number of channels.
    fn channels(&self) -> usize;

    /// The next interleaved samples, or `None` after the end.
    ///
    /// # Errors
    ///
    /// Whatever ends the stream early. Wrap your own errors with [`Error::decoder`].
    fn next_block(&mut self) -> Result<Option<&[f32]>, Error>;

    /// The channels' speakers.
    fn layout(&self) -> Layout {
        Layout::standard(self.channels())
    }

    /// The likely duration in seconds, if it is known beforehand.
    fn expected_seconds(&self) -> Option<f64> {
        None
    }

    /// The stretches that could not be decoded so far, in order of time.
    fn damage(&self) -> &[Damage] {
        &[]
    }
}

macro_rules! forward_through {
    ($pointer:ty) => {
        impl<D: Decode + ?Sized> Decode for $pointer {
            fn rate(&self) -> u32 {
                (**self).rate()
            }

            fn channels(&self) -> usize {
                (**self).channels()
            }

            fn next_block(&mut self) -> Result<Option<&[f32]>, Error> {
                (**self).next_block()
            }

            fn layout(&self) -> Layout {
                (**self).layout()
            }

            fn expected_seconds(&self) -> Option<f64> {
                (**self).expected_seconds()
            }

            fn damage(&self) -> &[Damage] {
                (**self).damage()
            }
        }
    };
}

forward_through!(&mut D);
forward_through!(Box<D>);
