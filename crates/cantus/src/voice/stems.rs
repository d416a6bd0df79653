//! Joins separated pieces into two stems.

use super::{MARGIN_SECONDS, Method, Separator};
use crate::input::Piece;
use crate::{Audio, Error, Input, parallel};

/// Neighbouring pieces are cross-faded over this share of a second.
const FADES_PER_SECOND: usize = 5;

/// A song in two parts, each with its rate, channels and length. They add up to it.
#[derive(Debug, Clone, PartialEq)]
pub struct Stems {
    /// The singing.
    pub voice: Audio,
    /// Everything else.
    pub accompaniment: Audio,
}

/// The voice nearest to `voice` with which neither stem leaves full scale, or else half the mixture.
fn within_full_scale(voice: f32, mixture: f32) -> f32 {
    let limit = (0.5 * mixture.abs()).max(1.0);
    voice.max((-limit).max(mixture - limit)).min(limit.min(mixture + limit))
}

impl Separator {
    /// Separates audio in memory.
    pub fn separate(&self, audio: &Audio) -> Result<Stems, Error> {
        let [mut voice, mut accompaniment] = [Vec::new(), Vec::new()];
        self.separate_blocks(audio, |voice_block, accompaniment_block| {
            voice.extend_from_slice(voice_block);
            accompaniment.extend_from_slice(accompaniment_block);
            Ok(())
        })?;
        let stem = |samples| Audio::new(samples, audio.channels(), audio.rate());
        Ok(Stems { voice: stem(voice)?, accompaniment: stem(accompaniment)? })
    }

    /// Separates a file into WAV files, each written whole or not at all. Errors name the file at fault.
    #[cfg(feature = "decode")]
    pub fn separate_file(
        &self,
        audio: &std::path::Path,
        voice: Option<&std::path::Path>,
        accompaniment: Option<&std::path::Path>,
    ) -> Result<(), Error> {
        use cantus_store::WholeFile;
        fn named<T>(path: &std::path::Path, result: Result<T, cantus_audio::Error>) -> Result<T, Error> {
            result.map_err(|error| Error::from(error).in_file(path))
        }
        let decoder =
            cantus_audio::Decoder::open(audio).map_err(|error| Error::from(error).in_file(audio))?;
        let wanted = [voice, accompaniment].into_iter().enumerate();
        let files: Vec<_> = wanted
            .filter_map(|(stem, path)| {
                Some(WholeFile::create(path?).map(|file| (stem, file, path.unwrap_or(audio))))
            })
            .collect::<Result<_, _>>()?;
        let mut writers = Vec::new();
        for (stem, file, path) in &files {
            writers.push((
                *stem,
                path,
                named(path, cantus_audio::WavWriter::new(file.file(), decoder.channels(), decoder.rate()))?,
            ));
        }
        let sink = |voice: &[f32], accompaniment: &[f32]| {
            writers
                .iter_mut()
                .try_for_each(|(stem, file, wav)| named(file, wav.write([voice, accompaniment][*stem])))
        };
        self.separate_blocks(decoder, sink).map_err(|error| error.in_file(audio))?;
        writers.into_iter().try_for_each(|(_, file, wav)| named(file, wav.finish()))?;
        Ok(files.into_iter().try_for_each(|(_, file, _)| file.commit())?)
    }

    /// Separates audio of any length in bounded memory, and hands `sink` the interleaved voice and accompaniment,
    /// block after block.
    pub fn separate_blocks<'a>(
        &self,
        input: impl Into<Input<'a>>,
        mut sink: impl FnMut(&[f32], &[f32]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let input = input.into();
        let rate = input.rate();
        let mut pieces = input.pieces(rate, MARGIN_SECONDS * rate as usize)?;
        let (mut tail, mut has_sound, mut has_image) = (Vec::<f32>::new(), false, false);
        loop {
            let batch = std::iter::from_fn(|| pieces.next_piece().transpose()).take(2 * parallel::threads());
            let separated = parallel::map_stream(batch, |piece: Piece| {
                Ok((self.voice_of(&piece.audio)?.into_samples(), piece))
            })?;
            if separated.is_empty() {
                // Mono saved as two equal channels would all count as the middle.
                return if self.method == Method::Azimuth && has_sound && !has_image {
                    Err(Error::NotStereo)
                } else {
                    Ok(())
                };
            }
            for (mut voice, Piece { audio, own }) in separated {
                let channels = audio.channels();
                let (voice, after) = voice[own.start * channels..].split_at_mut(own.len() * channels);
                for (index, (sample, earlier)) in voice.iter_mut().zip(&tail).enumerate() {
                    *sample = earlier
                        + (*sample - earlier) * (index / channels * channels) as f32 / tail.len() as f32;
                }
                tail = after.iter().copied().take(rate as usize / FADES_PER_SECOND * channels).collect();
                let mixture = &audio.samples()[own.start * channels..own.end * channels];
                voice
                    .iter_mut()
                    .zip(mixture)
                    .for_each(|(voice, &mixture)| *voice = within_full_scale(*voice, mixture));
                has_sound = has_sound || mixture.iter().any(|&sample| sample != 0.0);
                has_image = has_image || mixture.as_chunks().0.iter().any(|[left, right]| left != right);
                sink(
                    voice,
                    &mixture.iter().zip(&*voice).map(|(mixture, voice)| mixture - voice).collect::<Vec<_>>(),
                )?;
            }
        }
    }
}
