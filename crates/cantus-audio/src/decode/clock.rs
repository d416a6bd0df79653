//! Decides what to do when a container's timestamps and the count of decoded samples disagree.
//!
//! The container's clock is kept, because a video and its subtitles follow it: a gap is filled with silence, and
//! an overlap is dropped. But timestamps also jitter, repeat, or are plain wrong, so one alone is not believed.
//! A step counts only as far as all the timestamps of the next second agree on it. A step that no recording would
//! have is taken for a restart of the clock, and the audio plays on.

/// The longest gap that is filled, and the most by which all gaps may outlast the audio, in seconds.
pub const MAX_SILENCE: f64 = 600.0;
/// The longest overlap that is dropped, in seconds. Joined clips overlap by their codec's delay and padding.
const MAX_OVERLAP: f64 = 1.0;
/// Timestamps that fall behind by more seconds than this within the look-ahead do not count samples at all.
const MAX_SPREAD: f64 = 0.15;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Correction {
    None,
    /// Seconds of silence to insert.
    Fill(f64),
    /// Seconds of audio to drop.
    Drop(f64),
    /// Seconds by which the clock jumps, with no effect on the audio.
    Restart(f64),
}

/// Whether a gap is believable, given the seconds of silence and of audio so far.
pub fn may_fill(gap: f64, filled: f64, decoded: f64) -> bool {
    gap <= MAX_SILENCE && filled + gap <= MAX_SILENCE + decoded
}

/// The correction for the next chunk.
///
/// `deviations` are the seconds by which the coming timestamps are later than the count of samples says.
pub fn correction(deviations: &[f64], tolerance: f64, may_fill: impl Fn(f64) -> bool) -> Correction {
    let Some(&first) = deviations.first() else { return Correction::None };
    let least = deviations.iter().copied().fold(first, f64::min);
    let most = deviations.iter().copied().fold(first, f64::max);
    if least > tolerance {
        // The first timestamp is the exact one for this place, unless the others contradict it.
        let gap = if first - least <= tolerance { first } else { least };
        if may_fill(gap) { Correction::Fill(gap) } else { Correction::Restart(gap) }
    } else if most < -MAX_OVERLAP {
        Correction::Restart(most)
    } else if most < -tolerance && most - least < MAX_SPREAD {
        Correction::Drop(-most)
    } else {
        Correction::None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decide(deviations: &[f64]) -> Correction {
        correction(deviations, 0.015, |gap| may_fill(gap, 0.0, 0.0))
    }

    #[test]
    fn steps_that_last_are_followed() {
        assert_eq!(decide(&[2.0, 2.001, 1.999]), Correction::Fill(2.0));
        assert_eq!(decide(&[-0.04, -0.04, -0.06]), Correction::Drop(0.04));
    }

    #[test]
    fn jitter_outliers_and_stuck_clocks_are_ignored() {
        assert_eq!(decide(&[0.03, -0.02, 0.04]), Correction::None);
        assert_eq!(decide(&[90.0, 0.0, 0.0]), Correction::None);
        assert_eq!(decide(&[-0.02, -0.5, -0.98]), Correction::None);
    }

    #[test]
    fn wild_steps_restart_the_clock() {
        assert_eq!(decide(&[7200.0; 3]), Correction::Restart(7200.0));
        assert_eq!(decide(&[-30.0; 3]), Correction::Restart(-30.0));
        assert!(!may_fill(400.0, 400.0, 60.0));
    }
}
