//! Lays decoded chunks out as a player plays them, and records where something is lost.

use std::collections::VecDeque;

use super::chunks::{Chunk, Chunks};
use super::clock::{self, Correction};
use super::codec::Format;
use super::demuxer::Origin;
use super::input::Input;
use crate::damage::{Damage, DamageCause};
use crate::error::Error;

/// The look-ahead for timestamps ends once it holds this many seconds and [`LOOK_AHEAD_TIMESTAMPS`].
const LOOK_AHEAD_SECONDS: f64 = 1.0;
const LOOK_AHEAD_TIMESTAMPS: usize = 3;
/// It ends here in any case: after two Ogg pages or Matroska blocks of the most packets.
const MAX_LOOK_AHEAD_CHUNKS: usize = 512;
/// Bounds its memory where the packets are huge.
const MAX_LOOK_AHEAD_SAMPLES: usize = 1 << 24;
/// After a loss, timestamps are followed down to this many seconds, which is just above Matroska's rounding.
const TOLERANCE_AFTER_LOSS: f64 = 0.002;
/// Shorter gaps, in seconds, are left by joining intact clips at their video frames, and are not damage.
const MIN_REPORTED_GAP: f64 = 0.2;
/// Damaged stretches that are closer, in seconds, are reported as one.
const MERGE_DISTANCE: f64 = 0.05;
/// Random bytes decode now and then. Below this share of intact audio, that is all there is.
const MIN_INTACT_SHARE: f64 = 0.02;
const SILENCE_BLOCK_FRAMES: usize = 1 << 14;

pub struct Block {
    pub samples: Vec<f32>,
    pub format: Format,
}

/// All times and durations are in seconds.
pub struct Timeline {
    input: Input,
    chunks: Chunks,
    queue: VecDeque<Chunk>,
    /// Whether the front of the queue has been compared with the clock.
    front_is_placed: bool,
    /// The container's time for the front of the queue, by the count of samples.
    clock: f64,
    clock_restarted: bool,
    /// What has been delivered, with the pending silence.
    position: f64,
    pending_silence_frames: usize,
    pending_drop: f64,
    filled: f64,
    intact: f64,
    corrupt: f64,
    damage: Vec<Damage>,
    ended: bool,
}

impl Timeline {
    pub fn new(input: Input, chunks: Chunks) -> Self {
        Self {
            input,
            chunks,
            queue: VecDeque::new(),
            front_is_placed: false,
            clock: 0.0,
            clock_restarted: false,
            position: 0.0,
            pending_silence_frames: 0,
            pending_drop: 0.0,
            filled: 0.0,
            intact: 0.0,
            corrupt: 0.0,
            damage: Vec::new(),
            ended: false,
        }
    }

    pub fn prefer_rate(&mut self, rate: u32) -> Result<(), Error> {
        self.chunks.prefer_rate(rate)
    }

    pub fn damage(&self) -> &[Damage] {
        &self.damage
    }

    /// The next samples, perhaps none, or `None` after the end.
    pub fn next_block(&mut self) -> Result<Option<Block>, Error> {
        if !self.front_is_placed && self.peek(0)?.is_some() {
            self.place_front()?;
            self.front_is_placed = true;
        }
        if self.pending_silence_frames > 0 {
            let format = self.queue[0].format;
            let frames = self.pending_silence_frames.min(SILENCE_BLOCK_FRAMES);
            self.pending_silence_frames -= frames;
            return Ok(Some(Block { samples: vec![0.0; frames * format.layout.channels()], format }));
        }
        self.front_is_placed = false;
        match self.queue.pop_front() {
            Some(chunk) => Ok(Some(self.play(chunk))),
            None => self.finish().map(|()| None),
        }
    }

    /// The chunk at `index` in the queue, which is at most one past its end.
    fn peek(&mut self, index: usize) -> Result<Option<&Chunk>, Error> {
        if index == self.queue.len() {
            self.queue.extend(self.chunks.next(&mut self.input)?);
        }
        Ok(self.queue.get(index))
    }

    /// For the coming chunks of this part that have a timestamp, how much later it is than the clock expects.
    fn deviations(&mut self) -> Result<Vec<f64>, Error> {
        let clock = self.clock;
        let mut deviations = Vec::new();
        let mut seconds = 0.0;
        let mut samples = 0;
        for index in 0..MAX_LOOK_AHEAD_CHUNKS {
            let Some(chunk) = self.peek(index)? else { break };
            if index > 0 && chunk.origin.is_some() {
                break;
            }
            deviations.extend(chunk.time.map(|time| time - (clock + seconds)));
            seconds += chunk.seconds();
            samples += chunk.samples.len();
            let has_enough = seconds >= LOOK_AHEAD_SECONDS && deviations.len() >= LOOK_AHEAD_TIMESTAMPS;
            if has_enough || samples > MAX_LOOK_AHEAD_SAMPLES {
                break;
            }
        }
        Ok(deviations)
    }

    fn place_front(&mut self) -> Result<(), Error> {
        let front = &self.queue[0];
        let follows_loss = front.follows_loss;
        if let Some(origin) = front.origin {
            return self.start_part(origin, follows_loss);
        }
        let tolerance = if follows_loss { TOLERANCE_AFTER_LOSS } else { front.tolerance };
        let is_on_time = front.time.is_none_or(|time| (time - self.clock).abs() <= tolerance);
        if is_on_time && !follows_loss {
            return Ok(());
        }
        let deviations = self.deviations()?;
        let start = self.position;
        let is_after_first_packet = self.intact <= self.queue[0].seconds();
        match clock::correction(&deviations, tolerance, |gap| self.may_fill(gap)) {
            Correction::None => {}
            Correction::Fill(gap) => self.fill(gap),
            Correction::Drop(overlap) => {
                self.clock -= overlap;
                self.pending_drop += overlap;
            }
            Correction::Restart(step) => {
                self.clock += step;
                self.clock_restarted = true;
            }
        }
        let gap = self.position - start;
        if follows_loss {
            self.report(start, gap, DamageCause::Corrupt);
        } else if gap >= MIN_REPORTED_GAP && !is_after_first_packet {
            // A fragmented MP4 without an edit list delays its audio by stretching the first packet.
            self.report(start, gap, DamageCause::Missing);
        }
        Ok(())
    }

    fn start_part(&mut self, origin: Origin, follows_loss: bool) -> Result<(), Error> {
        self.clock = 0.0;
        self.clock_restarted = false;
        let first_sample = match self.queue[0].time {
            Some(time) => time,
            None => self.deviations()?.first().copied().unwrap_or(0.0),
        };
        let origin = match origin {
            Origin::At(time) => time,
            // The true first sample is among the lost ones.
            Origin::AfterFirstSample(delay) if follows_loss => delay,
            Origin::AfterFirstSample(delay) => first_sample.max(0.0) + delay,
        };
        let start = self.position;
        let lead_in = first_sample - origin;
        self.pending_drop = (-lead_in).max(0.0);
        self.clock = origin;
        if lead_in > 0.0 && self.may_fill(lead_in) {
            self.fill(lead_in);
        }
        self.clock = first_sample;
        if follows_loss {
            self.report(start, self.position - start, DamageCause::Corrupt);
        }
        Ok(())
    }

    fn may_fill(&self, gap: f64) -> bool {
        let passes_the_end = self.queue[0].stop.is_some_and(|stop| self.clock + gap > stop);
        !passes_the_end && clock::may_fill(gap, self.filled, self.intact)
    }

    fn fill(&mut self, gap: f64) {
        // What was to be dropped and is not there comes off the gap.
        let cancelled = gap.min(self.pending_drop);
        self.pending_drop -= cancelled;
        let rate = f64::from(self.queue[0].format.rate);
        self.pending_silence_frames = ((gap - cancelled) * rate).round() as usize;
        let silence = self.pending_silence_frames as f64 / rate;
        self.position += silence;
        self.filled += silence;
        self.clock += gap;
    }

    /// Trims a chunk to the frames that are played.
    fn play(&mut self, chunk: Chunk) -> Block {
        let rate = f64::from(chunk.format.rate);
        let to_frames = |seconds: f64| ((seconds * rate).round() as usize).min(chunk.frames());
        let stop = chunk.stop.filter(|_| !self.clock_restarted);
        let end = stop.map_or(chunk.frames(), |stop| to_frames(stop - self.clock));
        let first = to_frames(self.pending_drop).min(end);
        self.pending_drop = (self.pending_drop - chunk.seconds()).max(0.0);
        self.clock += chunk.seconds();

        let played = (end - first) as f64 / rate;
        let mut corrupt = 0.0;
        if let Some(frames) = &chunk.corrupt {
            let corrupt_first = frames.start.clamp(first, end);
            corrupt = (frames.end.clamp(first, end) - corrupt_first) as f64 / rate;
            // A packet that fails outside the played range costs nothing.
            if corrupt > 0.0 || frames.is_empty() {
                self.report(
                    self.position + (corrupt_first - first) as f64 / rate,
                    corrupt,
                    DamageCause::Corrupt,
                );
            }
        }
        self.corrupt += corrupt;
        self.intact += played - corrupt;
        self.position += played;

        let Chunk { mut samples, format, .. } = chunk;
        samples.truncate(end * format.layout.channels());
        samples.drain(..first * format.layout.channels());
        Block { samples, format }
    }

    fn report(&mut self, start: f64, seconds: f64, cause: DamageCause) {
        match self.damage.last_mut() {
            Some(last) if last.cause == cause && start - last.end() < MERGE_DISTANCE => {
                last.seconds = start + seconds - last.start;
            }
            _ => self.damage.push(Damage::new(start, seconds, cause)),
        }
    }

    fn finish(&mut self) -> Result<(), Error> {
        if let Some(cut_off) = self.chunks.cut_off().filter(|_| !self.ended) {
            let missing = cut_off.stated_seconds.map_or(0.0, |stated| (stated - self.position).max(0.0));
            self.report(self.position, missing, DamageCause::CutOff);
        }
        self.ended = true;
        if self.intact > MIN_INTACT_SHARE * self.corrupt {
            Ok(())
        } else if self.damage.is_empty() {
            Err(Error::Empty)
        } else {
            Err(Error::Undecodable)
        }
    }
}
