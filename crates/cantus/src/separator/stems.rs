//! Joins separated pieces into two stems.

use cantus_audio::Layout;
use cantus_features::song::RATE;

use super::{Method, Separator};
use crate::pass::{Gather, Needs, Piece, Stage};
use crate::{Audio, Error, Input};

/// Neighbouring pieces are cross-faded over this many seconds, which hides the small step between their masks.
const FADE_SECONDS: f64 = 0.2;
/// Applying a mask at the audio's own rate is about as much work again as estimating it.
const NEEDS: Needs = Needs { native: true, cost: 2.0 * Separator::NEEDS.cost, ..Separator::NEEDS };

/// A song in two parts, each with its rate, channels and length. They add up to it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Stems {
    /// The singing.
    #[doc(alias = "vocals")]
    pub voice: Audio,
    /// Everything else.
    pub accompaniment: Audio,
}

/// One separated piece, interleaved.
struct Part {
    /// The piece's own samples.
    mixture: Vec<f32>,
    /// The voice in them, and in the fade that follows them.
    voice: Vec<f32>,
    layout: Layout,
    rate: u32,
}

/// Takes the interleaved voice and accompaniment, block after block.
trait Sink: Send {
    fn write(&mut self, voice: &[f32], accompaniment: &[f32]) -> Result<(), Error>;
}

impl<F: FnMut(&[f32], &[f32]) -> Result<(), Error> + Send> Sink for F {
    fn write(&mut self, voice: &[f32], accompaniment: &[f32]) -> Result<(), Error> {
        self(voice, accompaniment)
    }
}

#[derive(Default)]
struct InMemory {
    voice: Vec<f32>,
    accompaniment: Vec<f32>,
}

impl Sink for InMemory {
    fn write(&mut self, voice: &[f32], accompaniment: &[f32]) -> Result<(), Error> {
        self.voice.extend_from_slice(voice);
        self.accompaniment.extend_from_slice(accompaniment);
        Ok(())
    }
}

/// Cross-fades the pieces' voices, and takes them from the mixture.
struct Joiner<S> {
    sink: S,
    /// The last piece's voice beyond its end.
    tail: Vec<f32>,
    layout: Layout,
    rate: u32,
    has_sound: bool,
    has_stereo_image: bool,
}

impl<S: Sink> Gather for Joiner<S> {
    type Part = Part;

    fn push(&mut self, Part { mut mixture, mut voice, layout, rate }: Part) -> Result<(), Error> {
        self.layout = layout;
        self.rate = rate;
        self.has_sound = self.has_sound || mixture.iter().any(|&sample| sample != 0.0);
        self.has_stereo_image =
            self.has_stereo_image || mixture.as_chunks().0.iter().any(|[left, right]| left != right);

        let tail = voice.split_off(mixture.len());
        cross_fade(&self.tail, &mut voice, layout.channels());
        self.tail = tail;
        // The mixture becomes the accompaniment.
        for (voice, mixture) in voice.iter_mut().zip(&mut mixture) {
            *voice = within_full_scale(*voice, *mixture);
            *mixture -= *voice;
        }
        self.sink.write(&voice, &mixture)
    }
}

/// Makes the beginning of `later` fade in from `earlier`, linearly.
fn cross_fade(earlier: &[f32], later: &mut [f32], channels: usize) {
    for (index, (later, earlier_sample)) in later.iter_mut().zip(earlier).enumerate() {
        let frame_start = index / channels * channels;
        *later = earlier_sample + (*later - earlier_sample) * frame_start as f32 / earlier.len() as f32;
    }
}

/// The voice nearest to `voice` with which neither stem leaves full scale, or else half the mixture.
fn within_full_scale(voice: f32, mixture: f32) -> f32 {
    let limit = (0.5 * mixture.abs()).max(1.0);
    let lowest = (-limit).max(mixture - limit);
    let highest = limit.min(mixture + limit);
    voice.max(lowest).min(highest)
}

impl Separator {
    /// Separates audio into two stems in memory.
    ///
    /// # Errors
    ///
    /// Those of the [`Input`], and [`Error::NotStereo`] for the azimuth method without a stereo image.
    pub fn separate<'a>(&self, input: impl Into<Input<'a>>) -> Result<Stems, Error> {
        input.into().run(self.stems_stage())
    }

    /// Separates audio of any length in bounded memory. `sink` gets the interleaved voice and accompaniment, block
    /// after block, with the input's rate and channels.
    ///
    /// # Errors
    ///
    /// As [`Separator::separate`], and those of `sink`.
    pub fn separate_blocks<'a>(
        &self,
        input: impl Into<Input<'a>>,
        sink: impl FnMut(&[f32], &[f32]) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        input.into().run(self.blocks_stage(sink))
    }

    pub(crate) fn stems_stage(&self) -> Stage<'_, Stems> {
        self.stage_into(InMemory::default()).map(|Joiner { sink, layout, rate, .. }| {
            let voice = Audio::with_layout(sink.voice, layout, rate)?;
            let accompaniment = Audio::with_layout(sink.accompaniment, layout, rate)?;
            Ok(Stems { voice, accompaniment })
        })
    }

    pub(crate) fn blocks_stage<'a>(
        &'a self,
        sink: impl FnMut(&[f32], &[f32]) -> Result<(), Error> + Send + 'a,
    ) -> Stage<'a, ()> {
        self.stage_into(sink).map(|_| Ok(()))
    }

    fn stage_into<'a, S: Sink + 'a>(&'a self, sink: S) -> Stage<'a, Joiner<S>> {
        let joiner = Joiner {
            sink,
            tail: Vec::new(),
            layout: Layout::MONO,
            rate: RATE,
            has_sound: false,
            has_stereo_image: false,
        };
        Stage::new(NEEDS, joiner, |piece| self.part(piece)).map(|gathered| {
            let joiner = gathered.parts;
            // Mono saved as two equal channels would all count as the middle.
            if self.method == Method::Azimuth && joiner.has_sound && !joiner.has_stereo_image {
                return Err(Error::NotStereo);
            }
            Ok(joiner)
        })
    }

    fn part(&self, piece: &Piece) -> Result<Part, Error> {
        let window = piece.native();
        let channels = window.layout.channels();
        let own = window.own.start * channels..window.own.end * channels;
        let fade = (FADE_SECONDS * f64::from(window.rate)) as usize * channels;
        let mut voice = self.voice_in(piece, &window)?;
        voice.truncate(own.end + fade);
        voice.drain(..own.start);
        Ok(Part { mixture: window.samples[own].to_vec(), voice, layout: window.layout, rate: window.rate })
    }
}
