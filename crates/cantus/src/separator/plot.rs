//! Draws the spectrogram with the melody, above the share that the method gives to the voice.

use cantus_features::Pitch;
use cantus_features::song::MidSide;
use cantus_separate::Spectrogram;

use super::Separator;
use crate::pass::{Piece, Stage};
use crate::{Error, Input};

/// A row for each bin up to 4 kHz.
const BINS: usize = 256;
const COLUMNS: usize = 1500;
const LEFT: usize = 56;
const GAP: usize = 26;
const WIDTH: usize = LEFT + COLUMNS + 44;
const HEIGHT: usize = 2 * BINS + 3 * GAP;

#[derive(Clone)]
struct Frame {
    /// The mixture's level and the voice's share, each from 0 to 255.
    panels: [[u8; BINS]; 2],
    pitch: Pitch,
}

struct Canvas(Vec<[u8; 3]>);

impl Canvas {
    fn set(&mut self, x: usize, y: usize, colour: [u8; 3]) {
        if let Some(pixel) = self.0.get_mut(y * WIDTH + x).filter(|_| x < WIDTH) {
            *pixel = colour;
        }
    }

    fn write(&mut self, left: usize, top: usize, text: &str) {
        for (index, letter) in text.bytes().enumerate() {
            for (row, bits) in
                font8x8::legacy::BASIC_LEGACY[usize::from(letter & 0x7f)].into_iter().enumerate()
            {
                (0..8)
                    .filter(|bit| bits >> bit & 1 == 1)
                    .for_each(|bit| self.set(left + 8 * index + bit, top + row, [0; 3]));
            }
        }
    }

    fn panel(&mut self, panel: usize, title: &str, frames: &[Frame]) {
        let bottom = (panel + 1) * (GAP + BINS) - 1;
        self.write(LEFT, bottom - BINS - 11, title);
        for kilohertz in 0..=4 {
            self.write(8, bottom - 4 - kilohertz * BINS / 4, &format!("{kilohertz} kHz"));
        }
        for column in 0..COLUMNS {
            let first = column * frames.len() / COLUMNS;
            let shown = &frames[first..((column + 1) * frames.len() / COLUMNS).max(first + 1)];
            for bin in 0..BINS {
                let mean = shown.iter().map(|frame| usize::from(frame.panels[panel][bin])).sum::<usize>()
                    / shown.len();
                self.set(LEFT + column, bottom - bin, [255 - mean as u8; 3]);
            }
            for frame in shown.iter().filter(|frame| frame.pitch.voiced && panel == 0) {
                let bin = (frame.pitch.hertz / Spectrogram::BIN_HERTZ).round() as usize;
                (bin..bin + 2).for_each(|bin| self.set(LEFT + column, bottom - bin, [255, 40, 40]));
            }
        }
    }
}

impl Separator {
    /// A PNG picture of the spectrogram with the melody, and of the mask that the method amounts to.
    pub fn plot<'a>(&self, input: impl Into<Input<'a>>) -> Result<Vec<u8>, Error> {
        input.into().run(self.plot_stage())
    }

    pub(crate) fn plot_stage(&self) -> Stage<'_, Vec<u8>> {
        Stage::new(Self::NEEDS, Vec::new(), |piece| self.frames(piece))
            .map(|gathered| Self::draw(gathered.parts.concat()))
    }

    fn draw(frames: Vec<Frame>) -> Result<Vec<u8>, Error> {
        let mut canvas = Canvas(vec![[255; 3]; WIDTH * HEIGHT]);
        canvas.panel(0, "Mixture, with the melody in red", &frames);
        canvas.panel(1, "The voice's share, from none (white) to all (black)", &frames);
        let seconds = frames.len() as f64 * Spectrogram::FRAME_SECONDS;
        let step =
            [1, 2, 5, 10, 30, 60, 300].into_iter().find(|&step| seconds < 16.0 * step as f64).unwrap_or(1200);
        for time in (0..=seconds as usize).step_by(step) {
            canvas.write(
                LEFT + (time as f64 / seconds * COLUMNS as f64) as usize - 3,
                HEIGHT - GAP + 2,
                &format!("|{}:{:02}", time / 60, time % 60),
            );
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(canvas.0.as_flattened()))
            .map_err(std::io::Error::other)?;
        Ok(bytes)
    }

    fn frames(&self, piece: &Piece) -> Result<Vec<Frame>, Error> {
        let window = piece.window(Self::NEEDS.context);
        let voice_sound =
            MidSide::from_interleaved(&self.voice_in(piece, &window)?, window.layout.channels());
        let voice = Spectrogram::new(&voice_sound)?;
        let super::piece::VoiceAnalysis { sound, spectrogram: mixture, melody, own_frames, .. } =
            &*self.analyse(piece)?;
        // Each spectrogram is scaled to its own level.
        let scale = sound.unit_gain() / voice_sound.unit_gain();
        let (mixture, voice) = (mixture.magnitudes(), voice.magnitudes());
        let frame = |index: usize| Frame {
            panels: [
                std::array::from_fn(|bin| (100.0 * mixture[[index, bin]].log10() + 10.0) as u8),
                std::array::from_fn(|bin| {
                    (255.0 * scale * voice[[index, bin]] / (mixture[[index, bin]] + 1e-3)) as u8
                }),
            ],
            pitch: melody.pitches[index],
        };
        Ok(own_frames.clone().map(frame).collect())
    }
}
