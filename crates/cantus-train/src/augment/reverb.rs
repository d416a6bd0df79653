//! Rooms, plates and echoes, as impulse responses of decaying noise, applied by one FFT convolution.

use std::ops::Range;
use std::sync::Arc;

use cantus::acoustic::{MidSide, RATE};
use cantus_features::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::filter::{Biquad, filter};
use crate::Rng;
use crate::take::{amplify, samples};

/// The number of responses in a set.
const ROOMS: usize = 96;
/// The length of a response in samples, 2.24 s. With the longest take that makes 5 x 2^15, a fast size for the FFT.
const RESPONSE: usize = 35_840;
/// A fall of 60 dB, in nepers.
const SIXTY_DECIBELS: f32 = 6.9;
/// The repeats of an echo.
const ECHOES: usize = 5;

/// What the two channels of a response share.
struct Room {
    /// The reverberation time (RT60), in seconds.
    decay: f32,
    /// The samples before the first reflection.
    pre_delay: usize,
    /// The reverberation time of high frequencies, as a share of `decay`.
    damping: f32,
    /// Their amplitude.
    brightness: f32,
    low_cut_hertz: f32,
    has_echo: bool,
    /// The samples between echoes.
    echo_delay: usize,
    /// Each echo's amplitude over that of the last.
    echo_feedback: f32,
}

impl Room {
    fn draw(decay: Range<f32>, rng: &mut Rng) -> Self {
        Self {
            decay: rng.log_uniform(decay),
            pre_delay: samples(rng.log_uniform(0.004..0.08)),
            damping: rng.uniform(0.3..0.9),
            brightness: rng.log_uniform(0.1..1.0),
            low_cut_hertz: rng.log_uniform(80.0..400.0),
            has_echo: rng.chance(0.3),
            echo_delay: samples(rng.log_uniform(0.08..0.5)),
            echo_feedback: rng.uniform(0.15..0.5),
        }
    }

    fn decaying_noise(&self, decay: f32, rng: &mut Rng) -> Vec<f32> {
        let mut noise = vec![0.0; RESPONSE];
        for (index, sample) in noise[self.pre_delay..].iter_mut().enumerate() {
            // The floor keeps the tail off slow subnormal numbers.
            let log_level = (-SIXTY_DECIBELS * index as f32 / (decay * RATE as f32)).max(-25.0);
            *sample = rng.normal() * log_level.exp();
        }
        noise
    }

    /// One channel's response, with an energy of 1.
    fn response(&self, echo_gain: f32, rng: &mut Rng) -> Vec<f32> {
        let mut response = self.decaying_noise(self.decay, rng);
        filter(&mut response, [Biquad::low_pass(2500.0)]);
        let bright = self.decaying_noise(self.decay * self.damping, rng);
        cantus_math::add_scaled(&mut response, self.brightness, &bright);
        if self.has_echo {
            let mut height = cantus_math::dot(&response, &response).sqrt() * echo_gain;
            for sample in response.iter_mut().step_by(self.echo_delay).skip(1).take(ECHOES) {
                *sample += height;
                height *= self.echo_feedback;
            }
        }
        filter(&mut response, [Biquad::high_pass(self.low_cut_hertz)]);
        let gain = cantus_math::dot(&response, &response).sqrt().recip();
        amplify(&mut response, gain);
        response
    }
}

/// A set of random rooms.
pub struct Rooms {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    /// The spectra of each room's mid and side.
    responses: Vec<[Vec<Complex<f32>>; 2]>,
}

fn spectrum(plan: &dyn RealToComplex<f32>, signal: &[f32]) -> Vec<Complex<f32>> {
    let mut input = signal.to_vec();
    input.resize(plan.len(), 0.0);
    let mut output = plan.make_output_vec();
    plan.process(&mut input, &mut output).expect("the buffers have the plan's sizes");
    output
}

impl Rooms {
    /// Rooms whose reverberation times lie in `decay`, in seconds, for sounds of up to `longest` samples.
    pub fn new(seed: &str, decay: Range<f32>, longest: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(longest + RESPONSE);
        let inverse = planner.plan_fft_inverse(longest + RESPONSE);
        let mut responses = Vec::new();
        for index in 0..ROOMS {
            let rng = &mut Rng::new(seed, index);
            let room = Room::draw(decay.clone(), rng);
            let echo_pan = rng.uniform(-1.0..1.0);
            let mid = room.response(1.0, rng);
            let side = room.response(echo_pan, rng);
            responses.push([spectrum(&*forward, &mid), spectrum(&*forward, &side)]);
        }
        Self { forward, inverse, responses }
    }

    /// Adds one room's answer to the sound's mid, at a `level` in decibels over it.
    pub fn add_reverb(&self, sound: &mut MidSide, level: Range<f32>, rng: &mut Rng) {
        let dry = spectrum(&*self.forward, &sound.mid);
        // The inverse transform does not divide by its size.
        let gain = rng.gain(level) / self.inverse.len() as f32;
        let responses = rng.pick(&self.responses);
        let mut wet = self.inverse.make_output_vec();
        for (channel, response) in [&mut sound.mid, &mut sound.side].into_iter().zip(responses) {
            let mut product: Vec<_> = dry.iter().zip(response).map(|(a, b)| a * b).collect();
            self.inverse
                .process(&mut product, &mut wet)
                .expect("products of real signals' spectra are real at the ends");
            cantus_math::add_scaled(channel, gain, &wet);
        }
    }
}
