//! The melody and separation networks. The first starts from the aligner's, which already knows a voice from a band.

use cantus::acoustic::{MidSide, RATE, Spectra};
use cantus::separate::{Hearing, PITCHES, Rough, Spectrogram, VoiceModel, pitch_bin};
use cantus_features::{Complex, Extract, Stft, Yin, YinConfig};
use cantus_math::product;
use cantus_nn::{Layer, Network, Shape};
use ndarray::{Array2, ArrayView2, s};

use super::descent::{Pass, descend};
use super::{Schedule, linear, logistic, random_layer};
use crate::augment::Studio;
use crate::take::{Take, samples};
use crate::{Dice, Error, Report};

const CLIP: usize = samples(5.0);
const TAKES_PER_SHARE: usize = 4;
/// The aligner's later layers know phones, which matter little here.
const KEPT_LAYERS: usize = 10;
/// The weight of a frame's mean loss over the bands, beside its pitch loss.
const BAND_WEIGHT: f32 = 8.0;

/// Convolutions over time and over `places` bins of `clues` values, `group` of them to a position, which give one
/// value for each.
fn sharpening_layers(
    places: usize,
    clues: usize,
    group: usize,
    dice: &mut Dice,
) -> Result<Vec<Layer>, cantus_nn::Error> {
    const CHANNELS: usize = 32;
    let inner = Shape {
        span: 3 * CHANNELS,
        step: CHANNELS,
        taps: 3,
        ..Shape::dense(places / group * CHANNELS, CHANNELS)
    };
    let shapes = [
        Shape {
            span: 2 * group * clues,
            step: group * clues,
            taps: 3,
            ..Shape::dense(places * clues, CHANNELS)
        },
        inner,
        Shape { span: CHANNELS, dilation: 3, residual: true, ..inner },
        Shape { span: 2 * CHANNELS, outputs: group, taps: 1, rectify: false, ..inner },
    ];
    shapes.into_iter().map(|shape| random_layer(shape, dice)).collect()
}

fn rows(values: &[f32], width: usize) -> Result<ArrayView2<'_, f32>, Error> {
    ArrayView2::from_shape((values.len() / width, width), values)
        .map_err(|cause| Error::Data(cause.to_string()))
}

/// The right distribution over the pitches and "none" in each frame, from YIN on the dry voice; all zeros where
/// that is unsure.
fn pitch_targets(take: &Take) -> Result<Array2<f32>, Error> {
    let frames =
        Yin::new(&YinConfig { hop: Spectra::HOP, ..YinConfig::singing(RATE) })?.compute(&take.samples)?;
    let mut targets = Array2::zeros((frames.nrows(), PITCHES + 1));
    for (frame, (mut target, found)) in targets.rows_mut().into_iter().zip(frames.rows()).enumerate() {
        let around = &take.samples
            [(frame * Spectra::HOP).saturating_sub(160)..take.samples.len().min(frame * Spectra::HOP + 160)];
        if cantus_math::dot(around, around) < 1e-3 * around.len() as f32 || found[1] > 0.5 {
            target[PITCHES] = 1.0;
        } else if found[1] < 0.25 && found[0] > 75.0 {
            let centre = pitch_bin(found[0]).min(PITCHES as f32 - 1.0);
            for bin in (centre as usize).saturating_sub(3)..PITCHES.min(centre as usize + 5) {
                target[bin] = (-0.7 * (bin as f32 - centre).powi(2)).exp();
            }
            target /= target.sum();
        }
    }
    Ok(targets)
}

/// Returns the pitch loss and the error in decibels of the masked mixture.
fn learn_clip(
    [rough, pitch, fine]: &mut [Pass; 3],
    song: &MidSide,
    voice: &[f32],
    pitches: &Array2<f32>,
) -> Result<[f64; 2], Error> {
    let mut stft = Stft::new(Spectrogram::STFT)?;
    let (mixture, voice) = (stft.forward(&song.mid)?, stft.forward(voice)?);
    let bank = Spectra::BANK.weights::<f32>(Spectrogram::STFT.fft_size)?;
    let in_bands = |spectra: &Array2<Complex<f32>>| {
        product(spectra.mapv(|bin| bin.norm_sqr()).view(), bank.view()).map_err(cantus_nn::Error::from)
    };
    let (voice_bands, backing_bands) = (in_bands(&voice)?, in_bands(&(&mixture - &voice))?);

    let mut flow = rough.forward(Spectra::new()?.compute(song)?)?;
    let (spectrogram, first) = (Spectrogram::new(song)?, Rough::new(rows(&flow, Rough::WIDTH)?)?);
    let mut pitch_flow = pitch.forward(first.clues(&spectrogram)?)?;
    let (hearing, mut pitch_loss) = (first.sharpened(rows(&pitch_flow, Rough::PLACES)?)?, 0.0);
    for (frame, row) in flow.chunks_exact_mut(Rough::WIDTH).enumerate() {
        let (target, heard) =
            (pitches.row(frame), hearing.pitches().index_axis_move(ndarray::Axis(0), frame));
        let is_known = target.sum();
        for ((slope, &target), &heard) in row.iter_mut().zip(target).zip(heard) {
            *slope = is_known * (heard + 1e-9) - target;
            pitch_loss -= if target > 0.0 { f64::from(target * heard.ln()) } else { 0.0 };
        }
        for ((slope, voice), backing) in
            row[PITCHES + 1..].iter_mut().zip(voice_bands.row(frame)).zip(backing_bands.row(frame))
        {
            *slope =
                (logistic(*slope) - voice / (voice + backing + 1e-6)) * BAND_WEIGHT / Spectra::BANDS as f32;
        }
    }
    // The two networks' logits are summed, so they share a gradient.
    for (own, shared) in pitch_flow.chunks_exact_mut(Rough::PLACES).zip(flow.chunks_exact(Rough::WIDTH)) {
        own[..PITCHES].copy_from_slice(&shared[..PITCHES]);
        own[PITCHES..].fill(0.0);
    }
    pitch.backward(pitch_flow)?;
    rough.backward(flow)?;

    // The mask network lowers the logarithm of the error's energy, which is what SDR measures.
    let logits = hearing.share_logits();
    let mut flow = fine.forward(hearing.clues(song, &spectrogram)?)?;
    let (mut error, mut total) = (0.0, 1e-6);
    for (frame, row) in flow.chunks_exact_mut(Hearing::PLACES).enumerate() {
        let low = s![frame, ..Hearing::FINE_BINS];
        for (((slope, logit), mixture), voice) in
            row.iter_mut().zip(logits.slice(low)).zip(mixture.slice(low)).zip(voice.slice(low))
        {
            let share = logistic(*slope + logit);
            let miss = mixture * share - voice;
            (error, total) = (error + miss.norm_sqr(), total + mixture.norm_sqr());
            *slope = (miss * mixture.conj()).re * share * (1.0 - share);
        }
        row[Hearing::FINE_BINS..].fill(0.0);
    }
    let scale = 1000.0 / (error + 0.01 * total);
    // The offset keeps the gradient off slow subnormal numbers.
    flow.iter_mut().for_each(|slope| *slope = *slope * scale + 1e-15);
    fine.backward(flow)?;
    Ok([pitch_loss / pitches.nrows() as f64, 10.0 * f64::from(error / total + 0.01).log10()])
}

/// Trains the three networks, each step on 16 clips of 5 s, and hands `checkpoint` the model now and then and at the end.
pub fn train_voice(
    studio: &Studio,
    aligner: Network,
    schedule: Schedule,
    checkpoint: &dyn Fn(VoiceModel) -> Result<(), Error>,
    report: Report,
) -> Result<(), Error> {
    let dice = &mut Dice::new("voice weights", 0);
    let mut rough: Vec<Layer> = aligner.into();
    rough.truncate(KEPT_LAYERS);
    rough.push(random_layer(
        linear(rough.last().map_or(0, |layer| layer.shape().width()), Rough::WIDTH),
        dice,
    )?);
    let pitch = sharpening_layers(Rough::PLACES, Rough::CLUES, 2, dice)?;
    let fine = sharpening_layers(Hearing::PLACES, Hearing::CLUES, 4, dice)?;
    let share = |passes: &mut [Pass; 3], dice: &mut Dice| {
        let mut figures = vec![0.0; 3];
        for _ in 0..TAKES_PER_SHARE {
            let take = studio.sing(CLIP, dice)?;
            let pitches = pitch_targets(&take)?;
            for is_mono in [false, dice.chance(0.8)] {
                let [voice, mut song] = studio.stems(&take, dice);
                cantus_math::add_scaled(&mut song.mid, 1.0, &voice.mid);
                cantus_math::add_scaled(&mut song.side, 1.0, &voice.side);
                if is_mono {
                    song.side.fill(0.0);
                }
                let [pitch_loss, error] = learn_clip(passes, &song, &voice.mid, &pitches)?;
                cantus_math::add_scaled(&mut figures, 1.0, &[1.0, pitch_loss, error]);
            }
        }
        Ok(figures)
    };
    descend([rough, pitch, fine], "voice clips", schedule, share, |step, networks, figures| {
        report(&format!(
            "step {step} of {}: pitch loss {:.3}, error {:.2} dB",
            schedule.steps,
            figures[1] / figures[0],
            figures[2] / figures[0]
        ));
        checkpoint(networks.try_into()?)
    })
}
