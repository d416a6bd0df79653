//! Tracks the sung melody, and parts the voice from the band.

#[cfg(feature = "plot")]
mod plot;
mod stems;

use std::sync::Arc;

use cantus_features::song::{MidSide, RATE};
use cantus_features::{Pyin, YinConfig};
use cantus_separate::{Mask, Melody, Spectrogram, VoiceModel};

pub use self::stems::Stems;
use crate::input::Piece;
use crate::{Audio, Error, Input};

/// What the networks and the tracker need around a piece.
const MARGIN_SECONDS: usize = 1;
const MARGIN: usize = MARGIN_SECONDS * RATE as usize;
const KEPT_BAND: f32 = 0.2;

/// A way to separate the voice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// A learned mask; the most accurate.
    #[default]
    Neural,
    /// The melody's harmonics, less an NMF model of the backing.
    Nmf,
    /// Sinusoids at the melody's harmonics.
    Sinusoidal,
    /// The middle of the stereo image.
    Azimuth,
}

impl Method {
    /// All of them, with their names.
    pub const ALL: [(&str, Self); 4] = [
        ("neural", Self::Neural),
        ("nmf", Self::Nmf),
        ("sinusoidal", Self::Sinusoidal),
        ("azimuth", Self::Azimuth),
    ];
}

impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|&(_, method)| method)
            .ok_or_else(|| Error::Method(name.into()))
    }
}

/// A loaded voice model and a method. One separator serves any number of songs and threads.
#[derive(Debug, Clone)]
pub struct Separator {
    pub(crate) model: Arc<VoiceModel>,
    method: Method,
}

pub(crate) fn analyse(audio: &Audio) -> Result<(MidSide, Spectrogram), Error> {
    let sound = MidSide::from_interleaved(audio.resampled(RATE)?.samples(), audio.channels());
    let spectrogram = Spectrogram::new(&sound)?;
    Ok((sound, spectrogram))
}

impl Separator {
    /// A separator with a model of your own.
    pub fn from_parts(model: impl Into<Arc<VoiceModel>>, method: Method) -> Self {
        Self { model: model.into(), method }
    }

    /// The sung pitch every 20 ms. It does not depend on the method.
    pub fn melody<'a>(&self, input: impl Into<Input<'a>>) -> Result<Melody, Error> {
        let track = |piece: Piece| {
            let (sound, spectrogram) = analyse(&piece.audio)?;
            Ok(Melody::track(&spectrogram, Some(&self.model.hear(&sound, &spectrogram)?))?.pitches
                [piece.own_frames(Spectrogram::STFT.hop)]
            .to_vec())
        };
        Ok(Melody { pitches: input.into().map_pieces(MARGIN, track)?.0.concat() })
    }

    /// A piece of up to a minute or so with its band turned down by 14 dB, which is what recognition listens to. The
    /// band that is left covers the holes that a separation tears in the voice.
    pub(crate) fn voice_forward(&self, audio: &Audio) -> Result<Audio, Error> {
        let voice = self.voice_of(audio)?;
        let blend =
            voice.samples().iter().zip(audio.samples()).map(|(voice, all)| voice + KEPT_BAND * (all - voice));
        Ok(Audio::new(blend.collect(), audio.channels(), audio.rate())?)
    }

    /// The voice in a piece of up to a minute or so.
    pub(crate) fn voice_of(&self, audio: &Audio) -> Result<Audio, Error> {
        Ok(self.voice_and_melody(audio)?.0)
    }

    /// The melody comes with the methods that track it.
    fn voice_and_melody(&self, audio: &Audio) -> Result<(Audio, Option<Melody>), Error> {
        let (rate, count) = (audio.rate(), audio.channels());
        let channels: Vec<Vec<f32>> = (0..count)
            .map(|channel| audio.samples().iter().skip(channel).step_by(count).copied().collect())
            .collect();
        let (voices, melody): (Vec<Vec<f32>>, _) = match (self.method, &channels[..]) {
            (Method::Azimuth, [left, right]) => (cantus_separate::azimuth(left, right, rate)?.into(), None),
            (Method::Azimuth, _) => return Err(Error::NotStereo),
            (method, _) => {
                let (sound, spectrogram) = analyse(audio)?;
                let hearing = self.model.hear(&sound, &spectrogram)?;
                let melody = Melody::track(&spectrogram, Some(&hearing))?;
                let mask = match method {
                    Method::Neural => {
                        Some(self.model.mask(&sound, &spectrogram, &hearing)?.near_voice(&melody))
                    }
                    Method::Nmf => Some(Mask::by_nmf(&spectrogram, &melody)?),
                    _ => None,
                };
                let voice = |channel: &Vec<f32>| match &mask {
                    Some(mask) => mask.apply(channel, rate),
                    None => cantus_separate::sinusoidal(channel, rate, &melody),
                };
                (channels.iter().map(voice).collect::<Result<_, _>>()?, Some(melody))
            }
        };
        let mut samples = vec![0.0; audio.samples().len()];
        for (channel, voice) in voices.into_iter().enumerate() {
            samples
                .iter_mut()
                .skip(channel)
                .step_by(count)
                .zip(voice)
                .for_each(|(out, sample)| *out = sample);
        }
        Ok((Audio::new(samples, count, rate)?, melody))
    }
}

/// The pitch of a solo voice or instrument every 20 ms, by pYIN.
pub fn solo_melody<'a>(input: impl Into<Input<'a>>) -> Result<Melody, Error> {
    let hop = Spectrogram::STFT.hop;
    let pyin = Pyin::new(&YinConfig { hop, ..YinConfig::singing(RATE) })?;
    let track = |piece: Piece| Ok(pyin.track(&piece.audio.to_mono())?[piece.own_frames(hop)].to_vec());
    Ok(Melody { pitches: input.into().map_pieces(MARGIN, track)?.0.concat() })
}
