//! The three networks for melody and separation, trained together.
//!
//! The coarse one starts from the acoustic model, which already knows a voice from a band, and gives the pitch and
//! each mel band's share of voice. Two small ones refine the pitch, and the mask of each bin.

use cantus::acoustic::{MidSide, RATE, Spectra};
use cantus::separate::{CoarseEstimate, PITCHES, Spectrogram, VoiceEstimate, VoiceModel, pitch_bin};
use cantus_features::{Complex, Extract, Stft, Yin, YinConfig};
use cantus_math::product;
use cantus_nn::{Layer, Network, Shape};
use ndarray::{Array2, ArrayView2};

use super::architecture::{CHANNELS, WIDTH, convolution, linear, random_layer, random_layers};
use super::descent::{Checkpoint, Pass, Schedule, Tally, descend};
use super::loss::{POSTERIOR_FLOOR, logistic};
use crate::augment::Studio;
use crate::take::{Take, samples};
use crate::{Error, Report, Rng};

/// The length of a clip, in samples.
const CLIP: usize = samples(5.0);
const TAKES_PER_SHARD: usize = 4;
/// The acoustic model's later layers know phones, which matter little here.
const KEPT_LAYERS: usize = 10;
/// The weight of a frame's mean loss over the bands, beside its pitch loss.
const BAND_WEIGHT: f32 = 8.0;
/// The weight of a clip's log error energy, which is one number for all of its bins.
const MASK_WEIGHT: f32 = 1000.0;
/// An error below this share of the mixture's energy, -20 dB, earns little more.
const ERROR_FLOOR: f32 = 0.01;

/// A dry voice is silent below this power, 30 dB under its mean.
const SILENT_POWER: f32 = 1e-3;
/// YIN's aperiodicity below which a frame is voiced, and above which it is not. Between them it is unsure.
const VOICED_APERIODICITY: f32 = 0.25;
const UNVOICED_APERIODICITY: f32 = 0.5;
/// Lower estimates are unsure too.
const LOWEST_HERTZ: f32 = 75.0;

/// Convolutions over time and over `bins` of `features` values, `group` bins to a position, which give one value for
/// each bin.
fn refining_shapes(bins: usize, features: usize, group: usize) -> [Shape; 4] {
    let inner = convolution(bins / group, CHANNELS, 3, 1);
    [
        convolution(bins, features, 2 * group, group),
        inner,
        Shape { span: CHANNELS, dilation: 3, residual: true, ..inner },
        Shape { span: 2 * CHANNELS, outputs: group, taps: 1, rectify: false, ..inner },
    ]
}

fn as_matrix(values: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((values.len() / width, width), values).expect("the rows fit in the values")
}

/// The right distribution over the pitches and "none" in each frame, from YIN on the dry voice; all zeros where
/// that is unsure. A pitch is blurred by a Gaussian over its neighbours, as in CREPE (Kim et al., 2018).
fn pitch_targets(take: &Take) -> Result<Array2<f32>, Error> {
    let mut config = YinConfig::singing(RATE);
    config.hop = Spectra::HOP;
    let estimates = Yin::new(&config)?.compute(&take.samples)?;
    let mut targets = Array2::zeros((estimates.nrows(), PITCHES + 1));
    for (frame, mut target) in targets.rows_mut().into_iter().enumerate() {
        let hertz = estimates[[frame, 0]];
        let aperiodicity = estimates[[frame, 1]];
        let is_silent = take.power_around(frame * Spectra::HOP, Spectra::HOP / 2) < SILENT_POWER;
        if is_silent || aperiodicity > UNVOICED_APERIODICITY {
            target[PITCHES] = 1.0;
        } else if aperiodicity < VOICED_APERIODICITY && hertz > LOWEST_HERTZ {
            let centre = pitch_bin(hertz).min(PITCHES as f32 - 1.0);
            for bin in (centre as usize).saturating_sub(3)..PITCHES.min(centre as usize + 5) {
                target[bin] = (-0.7 * (bin as f32 - centre).powi(2)).exp();
            }
            target /= target.sum();
        }
    }
    Ok(targets)
}

/// The STFTs of a clip's mixture and of the voice in it.
struct Truth {
    mixture: Array2<Complex<f32>>,
    voice: Array2<Complex<f32>>,
}

impl Truth {
    fn new(mixture: &[f32], voice: &[f32]) -> Result<Self, Error> {
        let mut stft = Stft::new(Spectrogram::STFT)?;
        Ok(Self { mixture: stft.forward(mixture)?, voice: stft.forward(voice)? })
    }

    /// The voice's share of the power in each mel band: the ideal ratio mask.
    fn band_shares(&self) -> Result<Array2<f32>, Error> {
        let bank = Spectra::BANK.weights::<f32>(Spectrogram::STFT.fft_size)?;
        let in_bands = |spectra: &Array2<Complex<f32>>| {
            product(spectra.mapv(|bin| bin.norm_sqr()).view(), bank.view()).map_err(cantus_nn::Error::from)
        };
        let voice = in_bands(&self.voice)?;
        let backing = in_bands(&(&self.mixture - &self.voice))?;
        Ok(&voice / &(&voice + &backing + 1e-6))
    }
}

/// Turns the coarse network's logits into their gradient: of the cross-entropy of the refined `pitches`, and of each
/// band's binary cross-entropy. Returns a frame's mean pitch loss.
fn coarse_gradient(
    logits: &mut [f32],
    pitches: ArrayView2<f32>,
    pitch_targets: &Array2<f32>,
    band_targets: &Array2<f32>,
) -> f64 {
    let mut pitch_loss = 0.0;
    for (frame, row) in logits.chunks_exact_mut(CoarseEstimate::WIDTH).enumerate() {
        let (of_pitches, of_bands) = row.split_at_mut(PITCHES + 1);
        let targets = pitch_targets.row(frame);
        // 0 where the pitch is unsure, which leaves no gradient.
        let certainty = targets.sum();
        for ((slope, &target), &posterior) in of_pitches.iter_mut().zip(targets).zip(pitches.row(frame)) {
            *slope = certainty * (posterior + POSTERIOR_FLOOR) - target;
            if target > 0.0 {
                pitch_loss -= f64::from(target * posterior.ln());
            }
        }
        for (logit, target) in of_bands.iter_mut().zip(band_targets.row(frame)) {
            *logit = (logistic(*logit) - target) * BAND_WEIGHT / Spectra::BANDS as f32;
        }
    }
    pitch_loss / pitch_targets.nrows() as f64
}

/// Turns the mask network's corrections into their gradient. It lowers the logarithm of the error's energy, which is
/// what SDR measures. Returns that error, in decibels over the mixture.
fn mask_gradient(corrections: &mut [f32], coarse_logits: ArrayView2<f32>, truth: &Truth) -> f64 {
    let mut error_energy = 0.0;
    let mut mixture_energy = 1e-6;
    for (frame, row) in corrections.chunks_exact_mut(VoiceEstimate::POSITIONS).enumerate() {
        let (used, padding) = row.split_at_mut(VoiceEstimate::CORRECTED_BINS);
        for (bin, correction) in used.iter_mut().enumerate() {
            let mixture = truth.mixture[[frame, bin]];
            let mask = logistic(*correction + coarse_logits[[frame, bin]]);
            let error = mixture * mask - truth.voice[[frame, bin]];
            error_energy += error.norm_sqr();
            mixture_energy += mixture.norm_sqr();
            *correction = (error * mixture.conj()).re * mask * (1.0 - mask);
        }
        padding.fill(0.0);
    }
    let scale = MASK_WEIGHT / (error_energy + ERROR_FLOOR * mixture_energy);
    for slope in corrections {
        // The offset keeps the gradient off slow subnormal numbers.
        *slope = *slope * scale + 1e-15;
    }
    10.0 * f64::from(error_energy / mixture_energy + ERROR_FLOOR).log10()
}

#[derive(Default)]
struct Losses {
    clips: f64,
    pitch: f64,
    /// In decibels.
    mask_error: f64,
}

impl Tally for Losses {
    fn add(&mut self, other: Self) {
        self.clips += other.clips;
        self.pitch += other.pitch;
        self.mask_error += other.mask_error;
    }

    fn summary(&self) -> String {
        format!("pitch loss {:.3}, error {:.2} dB", self.pitch / self.clips, self.mask_error / self.clips)
    }
}

fn learn_clip(
    [coarse_pass, pitch_pass, mask_pass]: &mut [Pass; 3],
    song: &MidSide,
    voice: &[f32],
    pitch_targets: &Array2<f32>,
) -> Result<Losses, Error> {
    let truth = Truth::new(&song.mid, voice)?;
    let spectrogram = Spectrogram::new(song)?;

    let mut coarse_output = coarse_pass.forward(Spectra::new()?.compute(song)?)?;
    let coarse = CoarseEstimate::new(as_matrix(&coarse_output, CoarseEstimate::WIDTH))?;
    let mut pitch_output = pitch_pass.forward(coarse.features(&spectrogram)?)?;
    let estimate = coarse.refined(as_matrix(&pitch_output, CoarseEstimate::POSITIONS))?;
    let mut mask_output = mask_pass.forward(estimate.features(song, &spectrogram)?)?;

    let pitch = coarse_gradient(&mut coarse_output, estimate.pitches(), pitch_targets, &truth.band_shares()?);
    // The two networks' pitch logits are summed, so they share a gradient.
    let coarse_rows = coarse_output.chunks_exact(CoarseEstimate::WIDTH);
    for (own, shared) in pitch_output.chunks_exact_mut(CoarseEstimate::POSITIONS).zip(coarse_rows) {
        own[..PITCHES].copy_from_slice(&shared[..PITCHES]);
        own[PITCHES..].fill(0.0);
    }
    let mask_error = mask_gradient(&mut mask_output, estimate.share_logits().view(), &truth);

    coarse_pass.backward(coarse_output)?;
    pitch_pass.backward(pitch_output)?;
    mask_pass.backward(mask_output)?;
    Ok(Losses { clips: 1.0, pitch, mask_error })
}

/// Runs one shard of a step. Each take is mixed twice, the second time mostly in mono.
fn learn_clips(studio: &Studio, passes: &mut [Pass; 3], rng: &mut Rng) -> Result<Losses, Error> {
    let mut losses = Losses::default();
    for _ in 0..TAKES_PER_SHARD {
        let take = studio.sing(CLIP, rng)?;
        let targets = pitch_targets(&take)?;
        for is_mono in [false, rng.chance(0.8)] {
            let [voice, mut song] = studio.stems(&take, rng);
            cantus_math::add_scaled(&mut song.mid, 1.0, &voice.mid);
            cantus_math::add_scaled(&mut song.side, 1.0, &voice.side);
            if is_mono {
                song.side.fill(0.0);
            }
            losses.add(learn_clip(passes, &song, &voice.mid, &targets)?);
        }
    }
    Ok(losses)
}

/// Trains the three networks, starting from the first layers of an `acoustic` model. A step is 16 clips of 5 s.
///
/// # Errors
///
/// If `acoustic` is not shaped like the network of [`train_frames`](super::train_frames), training diverges, or
/// `checkpoint` fails.
pub fn train_voice(
    studio: &Studio,
    acoustic: Network,
    schedule: Schedule,
    checkpoint: Checkpoint<VoiceModel>,
    report: Report,
) -> Result<(), Error> {
    let rng = &mut Rng::new("voice weights", 0);
    let mut coarse: Vec<Layer> = acoustic.into();
    coarse.truncate(KEPT_LAYERS);
    coarse.push(random_layer(linear(WIDTH, CoarseEstimate::WIDTH), rng)?);
    let pitch = random_layers(&refining_shapes(CoarseEstimate::POSITIONS, CoarseEstimate::FEATURES, 2), rng)?;
    let mask = random_layers(&refining_shapes(VoiceEstimate::POSITIONS, VoiceEstimate::FEATURES, 4), rng)?;
    let shard = |passes: &mut [Pass; 3], rng: &mut Rng| learn_clips(studio, passes, rng);
    descend([coarse, pitch, mask], "voice clips", schedule, report, shard, |networks, _| {
        checkpoint(networks.try_into()?)
    })
}
