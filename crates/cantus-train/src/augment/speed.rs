//! Plays a voice faster or slower: as a tape, or with its pitch kept.

use std::f32::consts::PI;

use crate::take::{Segment, Take, samples};

/// Breaths belong to singing, so this many samples of the rest before a phrase are kept.
const BREATH: usize = samples(0.35);

/// Half a window of [`stretch`], in samples: two periods of a low voice.
const HOP: usize = samples(0.02);
const WINDOW: usize = 2 * HOP;
/// How far a window may shift either way, in samples: half a period at 80 Hz.
const LARGEST_SHIFT: usize = 100;

/// The signal at `fraction` of the way from the second sample to the third, by cubic (Catmull-Rom) interpolation.
#[inline(always)]
pub fn interpolate([a, b, c, d]: [f32; 4], fraction: f32) -> f32 {
    let cubic = 3.0 * (b - c) + d - a;
    let quadratic = 2.0 * a - 5.0 * b + 4.0 * c - d;
    b + 0.5 * fraction * (c - a + fraction * (quadratic + fraction * cubic))
}

/// The signal between its samples, or 0 outside it.
pub fn sample_at(signal: &[f32], position: f32) -> f32 {
    let whole = position as usize;
    let neighbours = whole.checked_sub(1).and_then(|first| signal.get(first..)?.first_chunk());
    neighbours.map_or(0.0, |&neighbours| interpolate(neighbours, position - whole as f32))
}

/// A phrase as a tape played at another speed, which moves pitch and formants together.
pub fn replay(source: &Take, phrase: &[Segment], speed: f32) -> Take {
    let (Some(first), Some(last)) = (phrase.first(), phrase.last()) else { return Take::default() };
    let ends = source.segments.iter().map(|segment| segment.span.end);
    let rest_start = ends.take_while(|&end| end <= first.span.start).last().unwrap_or(0);
    let start = first.span.start.saturating_sub(BREATH).max(rest_start);
    let moved = |sample: usize| ((sample - start) as f32 / speed) as usize;
    let signal = &source.samples[start..];
    Take {
        samples: (0..moved(last.span.end)).map(|index| sample_at(signal, index as f32 * speed)).collect(),
        segments: phrase.iter().map(|segment| segment.moved(moved)).collect(),
    }
}

/// The take, `factor` times as long at the same pitch, by waveform-similarity overlap-add (WSOLA; Verhelst and
/// Roelands, 1993). Each window is copied from near its place in the input, shifted to where it best continues the
/// last.
pub fn stretch(take: &Take, factor: f32) -> Take {
    let moved = |sample: usize| (sample as f32 * factor) as usize;
    let length = moved(take.samples.len());

    // The padding centres the first window on the first sample, and leaves room for every shift.
    let mut input = vec![0.0; LARGEST_SHIFT + HOP];
    input.extend_from_slice(&take.samples);
    input.resize(input.len() + 2 * WINDOW + LARGEST_SHIFT, 0.0);

    let hann: Vec<f32> = (0..WINDOW).map(|index| (PI * index as f32 / WINDOW as f32).sin().powi(2)).collect();
    let mut output = vec![0.0; length + HOP + WINDOW];
    let mut continuation = LARGEST_SHIFT;
    for position in (0..length + HOP).step_by(HOP) {
        let earliest = (position as f32 / factor) as usize;
        let start = most_similar(&input, continuation, earliest);
        for (index, weight) in hann.iter().enumerate() {
            output[position + index] += weight * input[start + index];
        }
        continuation = start + HOP;
    }

    let segments = take.segments.iter().map(|segment| segment.moved(moved)).collect();
    Take { samples: output[HOP..HOP + length].to_vec(), segments }
}

/// The start, from `earliest` on, of the half window that correlates best with the one at `wanted`.
fn most_similar(input: &[f32], wanted: usize, earliest: usize) -> usize {
    let template = &input[wanted..wanted + HOP];
    let mut best_start = earliest;
    let mut best_similarity = f32::NEG_INFINITY;
    for start in earliest..=earliest + 2 * LARGEST_SHIFT {
        let similarity = cantus_math::dot(template, &input[start..start + HOP]);
        if similarity > best_similarity {
            best_start = start;
            best_similarity = similarity;
        }
    }
    best_start
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::take::power;

    /// A second of a 200 Hz tone.
    fn tone() -> Take {
        let sung = Segment { phone: None, span: 0..samples(1.0), starts_word: true };
        let samples = sung.span.clone().map(|index| (index as f32 * PI / 40.0).sin()).collect();
        Take { samples, segments: vec![sung] }
    }

    fn hertz(signal: &[f32]) -> f32 {
        let rises = signal.array_windows().filter(|&&[before, after]| before < 0.0 && after >= 0.0);
        rises.count() as f32 * samples(1.0) as f32 / signal.len() as f32
    }

    #[test]
    fn stretching_keeps_pitch_and_level() {
        let slow = stretch(&tone(), 1.5);
        assert_eq!(slow.segments[0].span, 0..slow.samples.len());
        assert_eq!(slow.samples.len(), samples(1.5));
        let middle = &slow.samples[samples(0.2)..samples(1.2)];
        assert_relative_eq!(hertz(middle), 200.0, epsilon = 1.5);
        assert_relative_eq!(power(middle), 0.5, epsilon = 0.01);
    }

    #[test]
    fn a_slow_tape_lowers_the_pitch() {
        let tone = tone();
        let slow = replay(&tone, &tone.segments, 0.5);
        assert_eq!(slow.segments[0].span, 0..samples(2.0));
        assert_relative_eq!(hertz(&slow.samples), 100.0, epsilon = 1.0);
    }
}
