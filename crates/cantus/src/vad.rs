//! Voice activity detection (VAD): a network's log odds of a voice in each frame, and the stretches that they mark.

use std::ops::Range;
use std::sync::Arc;

use cantus_features::song::{RATE, Spectra};
use cantus_hmm::Hmm;
use cantus_nn::Network;
use ndarray::{Array2, array};

use crate::pass::{Needs, Piece};
use crate::{AcousticError, Error};

/// No frame counts with higher log odds than this, either way, since a network is sometimes sure and wrong.
const SUREST: f32 = 4.0;
/// A frame is sung beyond doubt above these log odds.
const DOUBT: f32 = 2.0;
/// The log odds beyond doubt, summed over the seconds of one stretch, from which somebody sings. Chosen on real songs
/// and their backings.
const LEAST_EVIDENCE: f64 = 0.5;
/// Samples below this level are digital silence.
const SILENCE: f32 = 1e-7;
/// The most frames to each side that a network may depend on.
const MOST_CONTEXT: usize = 500;
/// The network's work, as [`Needs::cost`] counts it.
const COST: f32 = 2.0;

/// A network from [`Spectra`] to the log odds of a voice every 20 ms.
#[derive(Debug, Clone)]
pub(crate) struct VadNetwork(Arc<Network>);

/// The log odds of a voice in a piece and in its context.
pub(crate) struct VoiceOdds {
    pub all: Vec<f32>,
    /// The frames that belong to the piece.
    pub own_frames: Range<usize>,
}

impl VoiceOdds {
    /// Those of the piece's own frames.
    pub fn own(&self) -> &[f32] {
        &self.all[self.own_frames.clone()]
    }
}

impl VadNetwork {
    /// The seconds from one frame to the next.
    pub const FRAME_SECONDS: f64 = Spectra::HOP as f64 / RATE as f64;

    pub fn new(network: &Arc<Network>) -> Result<Self, Error> {
        if network.inputs() != Spectra::WIDTH
            || network.outputs() != 1
            || network.receptive_field() > MOST_CONTEXT
        {
            return Err(AcousticError::NotADetector.into());
        }
        Ok(Self(network.clone()))
    }

    /// Its context is whole seconds, so that frames of any usual length line up with its own.
    pub fn needs(&self) -> Needs {
        let second = RATE as usize;
        let seconds = (self.0.receptive_field() * Spectra::HOP).div_ceil(second).max(1);
        Needs::new(seconds * second, COST)
    }

    /// Runs the network, unless another stage has.
    pub fn odds(&self, piece: &Piece) -> Result<Arc<VoiceOdds>, Error> {
        piece.once(&self.0, || {
            let window = piece.window(self.needs().context);
            let sound = window.mid_side();
            let features = Spectra::new()?.compute(&sound)?;
            let mut all = self.0.run(features.view())?.column(0).to_vec();
            rule_out_silence(&mut all, &sound.mid, Spectra::HOP);
            Ok(VoiceOdds { all, own_frames: window.own_frames(Spectra::HOP) })
        })
    }
}

/// Gives the frames of digital silence the lowest odds, since models have never heard any.
pub(crate) fn rule_out_silence(odds: &mut [f32], signal: &[f32], hop: usize) {
    for (odds, frame) in odds.iter_mut().zip(signal.chunks(hop)) {
        if frame.iter().all(|sample| sample.abs() < SILENCE) {
            *odds = -SUREST;
        }
    }
}

/// Whether some stretch is sung beyond doubt, so that a moment's likeness in an instrument does not count. This is
/// Page's cumulative sum test.
pub(crate) fn has_voice(odds: &[f32], frame_seconds: f64) -> bool {
    let mut evidence = 0.0_f32;
    for odds in odds {
        evidence = (evidence + odds.clamp(-SUREST, SUREST) - DOUBT).max(0.0);
        if f64::from(evidence) * frame_seconds >= LEAST_EVIDENCE {
            return true;
        }
    }
    false
}

/// The number of frames that are sung beyond doubt.
pub(crate) fn surely_sung(odds: &[f32]) -> usize {
    odds.iter().filter(|&&odds| odds > DOUBT).count()
}

/// The runs of frames that are `true`.
pub(crate) fn runs(flags: impl IntoIterator<Item = bool>) -> Vec<Range<usize>> {
    let mut runs = Vec::<Range<usize>>::new();
    for (frame, _) in flags.into_iter().enumerate().filter(|(_, flag)| *flag) {
        match runs.last_mut() {
            Some(last) if last.end == frame => last.end += 1,
            _ => runs.push(frame..frame + 1),
        }
    }
    runs
}

/// The runs of frames with singing, by a two-state HMM on the log odds plus `bias`. It takes an evidence of
/// `switch`, in log odds times seconds, to start or end a run.
pub(crate) fn sung_runs(
    odds: &[f32],
    frame_seconds: f64,
    bias: f32,
    switch: f64,
) -> Result<Vec<Range<usize>>, Error> {
    const SUNG: usize = 1;
    let change = 1.0 / (1.0 + (switch / frame_seconds).exp());
    let hmm = Hmm::new(array![0.5, 0.5], array![[1.0 - change, change], [change, 1.0 - change]])?;
    let mut scores = Array2::zeros((odds.len(), 2));
    for (score, odds) in scores.column_mut(SUNG).into_iter().zip(odds) {
        *score = (odds + bias).clamp(-SUREST, SUREST);
    }
    let path = hmm.viterbi(&scores)?;
    Ok(runs(path.states.into_iter().map(|state| state == SUNG)))
}
