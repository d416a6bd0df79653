//! Rooms, plates and echoes, as impulse responses of decaying noise.

use std::sync::Arc;

use cantus::acoustic::{MidSide, RATE};
use cantus_features::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::LONGEST_TAKE;
use super::effects::{Biquad, filter};
use crate::Dice;
use crate::take::samples;

const ROOMS: usize = 96;
const SIZE: usize = 5 << 15;
const RESPONSE: usize = SIZE - LONGEST_TAKE;

pub struct Rooms {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    /// The spectra of each room's mid and side, with an energy of 1.
    responses: Vec<[Vec<Complex<f32>>; 2]>,
}

fn spectrum(plan: &dyn RealToComplex<f32>, signal: &[f32]) -> Vec<Complex<f32>> {
    let (mut input, mut output) = (plan.make_input_vec(), plan.make_output_vec());
    input.iter_mut().zip(signal).for_each(|(out, sample)| *out = *sample);
    plan.process(&mut input, &mut output).expect("the plan made these buffers");
    output
}

fn room(dice: &mut Dice) -> [Vec<f32>; 2] {
    let (seconds, onset) = (dice.ratio(0.25, 3.0), samples(dice.ratio(0.004, 0.08)));
    let (damping, brightness, low_cut) =
        (dice.between(0.3, 0.9), dice.ratio(0.1, 1.0), dice.ratio(80.0, 400.0));
    let (echo, echo_delay, feedback) =
        (dice.chance(0.3), samples(dice.ratio(0.08, 0.5)), dice.between(0.15, 0.5));
    [1.0, dice.between(-1.0, 1.0)].map(|echo_pan| {
        let mut tail = |seconds: f32| -> Vec<f32> {
            (0..RESPONSE)
                .map(|at| {
                    if at < onset {
                        0.0
                    } else {
                        dice.normal()
                            * (-6.9 * (at - onset) as f32 / (seconds * RATE as f32)).max(-25.0).exp()
                    }
                })
                .collect()
        };
        // High frequencies die sooner.
        let (mut response, early) = (tail(seconds), tail(seconds * damping));
        filter(&mut response, [Biquad::low_pass(2500.0)]);
        cantus_math::add_scaled(&mut response, brightness, &early);
        let mut height = cantus_math::dot(&response, &response).sqrt() * echo_pan;
        for sample in response.iter_mut().step_by(echo_delay).skip(1).take(if echo { 5 } else { 0 }) {
            *sample += height;
            height *= feedback;
        }
        filter(&mut response, [Biquad::high_pass(low_cut)]);
        let gain = cantus_math::dot(&response, &response).sqrt().recip();
        response.iter().map(|sample| sample * gain).collect()
    })
}

impl Rooms {
    pub fn new() -> Self {
        let mut planner = RealFftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(SIZE), planner.plan_fft_inverse(SIZE));
        let response =
            |index| room(&mut Dice::new("room", index)).map(|channel| spectrum(&*forward, &channel));
        Self { responses: (0..ROOMS).map(response).collect(), forward, inverse }
    }

    /// Adds one room's answer to the sound.
    pub fn play(&self, mut sound: MidSide, dice: &mut Dice) -> MidSide {
        let (dry, wet) = (spectrum(&*self.forward, &sound.mid), dice.gain(-22.0, -3.0) / SIZE as f32);
        let mut answer = self.inverse.make_output_vec();
        for (channel, response) in
            [&mut sound.mid, &mut sound.side].into_iter().zip(dice.pick(&self.responses))
        {
            let mut product: Vec<_> = dry.iter().zip(response).map(|(a, b)| a * b).collect();
            self.inverse
                .process(&mut product, &mut answer)
                .expect("products of real signals' spectra are real at the ends");
            cantus_math::add_scaled(channel, wet, &answer);
        }
        sound
    }
}
