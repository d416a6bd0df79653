//! Draws the mixture's spectrogram with the melody, above the share of each bin that went to the voice.

mod canvas;

use std::ops::Range;

use cantus_features::Pitch;
use cantus_features::song::MidSide;

use self::canvas::{Canvas, Colour};
use crate::error::{Error, require, require_frames};
use crate::melody::Melody;
use crate::spectrogram::Spectrogram;

// The layout, in pixels.
/// A panel has a row for each bin up to 4 kHz.
const PANEL_HEIGHT: usize = 256;
const PANEL_KILOHERTZ: usize = 4;
const PANEL_WIDTH: usize = 1500;
const LEFT_MARGIN: usize = 56;
const RIGHT_MARGIN: usize = 44;
/// The room for text above, between and below the panels.
const GAP: usize = 26;
const WIDTH: usize = LEFT_MARGIN + PANEL_WIDTH + RIGHT_MARGIN;
const HEIGHT: usize = 2 * PANEL_HEIGHT + 3 * GAP;
/// The lowest row of each panel.
const MIXTURE_BOTTOM: usize = GAP + PANEL_HEIGHT - 1;
const SHARE_BOTTOM: usize = 2 * (GAP + PANEL_HEIGHT) - 1;

const MELODY_COLOUR: Colour = [255, 40, 40];
/// The seconds between the labels of the time axis. The first that gives at most [`MAX_LABELS`] is used.
const LABEL_STEPS: [usize; 7] = [1, 2, 5, 10, 30, 60, 300];
const LONGEST_LABEL_STEP: usize = 1200;
const MAX_LABELS: usize = 16;

/// How dark each bin of a panel is, from 0 for white to 255 for black.
type Shades = [u8; PANEL_HEIGHT];

#[derive(Debug, Clone)]
struct Frame {
    mixture: Shades,
    voice_share: Shades,
    pitch: Pitch,
}

/// What a [`Plot`] shows of one piece of a song. Pieces can be made on any thread.
#[derive(Debug, Clone)]
pub struct PlotPiece {
    frames: Vec<Frame>,
}

impl PlotPiece {
    /// Analyses a piece of up to a minute or so, given the voice that was separated from it and its melody. Only
    /// the `shown` frames of its [`Spectrogram`] are kept, so pieces may overlap.
    ///
    /// # Errors
    /// [`Error::Frames`] if the three do not belong to the same audio or `shown` reaches past its end, and
    /// [`Error::Features`] for NaN or infinity.
    pub fn new(
        mixture: &MidSide,
        voice: &MidSide,
        melody: &Melody,
        shown: Range<usize>,
    ) -> Result<Self, Error> {
        let mixture_spectrogram = Spectrogram::new(mixture)?;
        let voice_spectrogram = Spectrogram::of_signal(&voice.mid, mixture.unit_gain())?;
        let frames = mixture_spectrogram.frames();
        require_frames(frames, voice_spectrogram.frames())?;
        require_frames(frames, melody.pitches.len())?;
        require(shown.end <= frames, Error::Frames { expected: frames, found: shown.end })?;

        let frame = |index: usize| {
            let mixture = mixture_spectrogram.magnitudes.row(index);
            let voice = voice_spectrogram.magnitudes.row(index);
            // The casts clip. The mixture has five shades to a decibel, and silence has no share.
            Frame {
                mixture: std::array::from_fn(|bin| (100.0 * mixture[bin].log10() + 10.0) as u8),
                voice_share: std::array::from_fn(|bin| (255.0 * voice[bin] / (mixture[bin] + 1e-3)) as u8),
                pitch: melody.pitches[index],
            }
        };
        Ok(Self { frames: shown.map(frame).collect() })
    }
}

/// A picture of a separation, fed piece by piece. It keeps 26 KB for each second of audio.
///
/// ```
/// use cantus_separate::{Mask, Melody, MidSide, Plot, PlotPiece, RATE, Spectrogram};
///
/// # let samples: Vec<f32> = (0..16_000).map(|n| (n as f32 * 0.01375).fract() - 0.5).collect();
/// let mixture = MidSide::from_interleaved(&samples, 1);
/// let melody = Melody::track(&Spectrogram::new(&mixture)?, None)?;
/// let voice = MidSide::from_interleaved(&Mask::harmonic(&melody).apply(&samples, RATE)?, 1);
///
/// let mut plot = Plot::default();
/// plot.append(PlotPiece::new(&mixture, &voice, &melody, 0..melody.pitches.len())?);
/// assert!(plot.to_png()?.starts_with(b"\x89PNG"));
/// # Ok::<(), cantus_separate::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Plot {
    frames: Vec<Frame>,
}

impl Plot {
    /// Adds the next piece of the song.
    pub fn append(&mut self, piece: PlotPiece) {
        self.frames.extend(piece.frames);
    }

    /// The picture as a PNG file of 1600 by 590 pixels. Without any frames, its panels are blank.
    ///
    /// # Errors
    /// [`Error::Png`] if the encoder fails.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let mut canvas = Canvas::white(WIDTH, HEIGHT);
        label_panel(&mut canvas, MIXTURE_BOTTOM, "Mixture, with the melody in red");
        label_panel(&mut canvas, SHARE_BOTTOM, "The voice's share, from none (white) to all (black)");
        if !self.frames.is_empty() {
            for column in 0..PANEL_WIDTH {
                self.draw_column(&mut canvas, column);
            }
            self.label_time_axis(&mut canvas);
        }
        Ok(canvas.to_png()?)
    }

    fn draw_column(&self, canvas: &mut Canvas, column: usize) {
        let first = column * self.frames.len() / PANEL_WIDTH;
        let end = ((column + 1) * self.frames.len() / PANEL_WIDTH).max(first + 1);
        let frames = &self.frames[first..end];
        let x = LEFT_MARGIN + column;
        for bin in 0..PANEL_HEIGHT {
            canvas.set(x, MIXTURE_BOTTOM - bin, mean_grey(frames.iter().map(|frame| frame.mixture[bin])));
            canvas.set(x, SHARE_BOTTOM - bin, mean_grey(frames.iter().map(|frame| frame.voice_share[bin])));
        }
        for frame in frames {
            let bin = (frame.pitch.hertz / Spectrogram::BIN_HERTZ).round() as usize;
            if frame.pitch.voiced && bin < PANEL_HEIGHT {
                canvas.set(x, MIXTURE_BOTTOM - bin, MELODY_COLOUR);
                canvas.set(x, MIXTURE_BOTTOM - bin - 1, MELODY_COLOUR);
            }
        }
    }

    fn label_time_axis(&self, canvas: &mut Canvas) {
        let seconds = self.frames.len() as f64 * Spectrogram::FRAME_SECONDS;
        let fits = |&step: &usize| seconds < (MAX_LABELS * step) as f64;
        let step = LABEL_STEPS.into_iter().find(fits).unwrap_or(LONGEST_LABEL_STEP);
        for time in (0..=seconds as usize).step_by(step) {
            let x = LEFT_MARGIN + (time as f64 / seconds * PANEL_WIDTH as f64) as usize;
            // The bar is the tick, and lies three pixels into its letter.
            canvas.write(x - 3, SHARE_BOTTOM + 3, &format!("|{}:{:02}", time / 60, time % 60));
        }
    }
}

fn label_panel(canvas: &mut Canvas, bottom: usize, title: &str) {
    canvas.write(LEFT_MARGIN, bottom - PANEL_HEIGHT - 11, title);
    for kilohertz in 0..=PANEL_KILOHERTZ {
        let y = bottom - kilohertz * PANEL_HEIGHT / PANEL_KILOHERTZ;
        canvas.write(8, y - 4, &format!("{kilohertz} kHz"));
    }
}

fn mean_grey(shades: impl ExactSizeIterator<Item = u8>) -> Colour {
    let count = shades.len();
    let mean = shades.map(usize::from).sum::<usize>() / count;
    [255 - mean as u8; 3]
}
