//! The melody, the mask and the voice of one piece. Each network runs once, whichever stages ask.

use std::ops::Range;
use std::sync::Arc;

use cantus_features::song::MidSide;
use cantus_separate::{Mask, Melody, Spectrogram, VoiceEstimate};

use super::{Method, Separator};
use crate::Error;
use crate::pass::{Piece, Window};

/// Gives the voice in one channel.
type SeparateChannel<'a> = &'a dyn Fn(&[f32]) -> Result<Vec<f32>, cantus_separate::Error>;

/// What the voice model finds in a piece and its context.
pub(crate) struct VoiceAnalysis {
    pub sound: MidSide,
    pub spectrogram: Spectrogram,
    estimate: VoiceEstimate,
    pub melody: Melody,
    /// The frames that belong to the piece.
    pub own_frames: Range<usize>,
}

impl Separator {
    /// The piece's spectrogram and melody.
    pub(crate) fn analyse(&self, piece: &Piece) -> Result<Arc<VoiceAnalysis>, Error> {
        piece.once(&self.model, || {
            let window = piece.window(Self::NEEDS.context);
            let sound = window.mid_side();
            let spectrogram = Spectrogram::new(&sound)?;
            let estimate = self.model.estimate(&sound, &spectrogram)?;
            let melody = Melody::track(&spectrogram, Some(&estimate))?;
            let own_frames = window.own_frames(Spectrogram::STFT.hop);
            Ok(VoiceAnalysis { sound, spectrogram, estimate, melody, own_frames })
        })
    }

    /// The network's estimate of the voice's share of each bin of that spectrogram.
    pub(crate) fn neural_mask(&self, piece: &Piece) -> Result<Arc<Mask>, Error> {
        piece.once(&self.model, || {
            let voice = self.analyse(piece)?;
            Ok(self.model.mask(&voice.sound, &voice.spectrogram, &voice.estimate)?)
        })
    }

    /// The interleaved voice in a window of the piece, at any rate, with the context of [`Self::NEEDS`].
    pub(crate) fn voice_in(&self, piece: &Piece, window: &Window) -> Result<Vec<f32>, Error> {
        let channels = deinterleaved(window);
        let each_channel = |separate: SeparateChannel| {
            channels.iter().map(|channel| separate(channel)).collect::<Result<Vec<_>, _>>()
        };
        let voices = match self.method {
            Method::Neural => {
                let mask = Mask::clone(&*self.neural_mask(piece)?).near_voice(&self.analyse(piece)?.melody);
                each_channel(&|channel| mask.apply(channel, window.rate))?
            }
            Method::Nmf => {
                let voice = self.analyse(piece)?;
                let mask = Mask::by_nmf(&voice.spectrogram, &voice.melody)?;
                each_channel(&|channel| mask.apply(channel, window.rate))?
            }
            Method::Sinusoidal => {
                let voice = self.analyse(piece)?;
                each_channel(&|channel| cantus_separate::sinusoidal(channel, window.rate, &voice.melody))?
            }
            Method::Azimuth => {
                let [left, right] = &channels[..] else { return Err(Error::NotStereo) };
                cantus_separate::azimuth(left, right, window.rate)?.into()
            }
        };
        Ok(interleaved(&voices, window.samples.len()))
    }
}

fn deinterleaved(window: &Window) -> Vec<Vec<f32>> {
    let count = window.layout.channels();
    let channel = |index| window.samples.iter().skip(index).step_by(count).copied().collect();
    (0..count).map(channel).collect()
}

fn interleaved(channels: &[Vec<f32>], length: usize) -> Vec<f32> {
    let mut samples = vec![0.0; length];
    for (index, channel) in channels.iter().enumerate() {
        for (out, &sample) in samples.iter_mut().skip(index).step_by(channels.len()).zip(channel) {
            *out = sample;
        }
    }
    samples
}
