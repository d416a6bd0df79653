//! Writes a melody's notes as a standard MIDI file.

use midly::num::{u4, u7, u15, u24, u28};
use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

use crate::melody::Melody;

/// 120 beats a minute, MIDI's default tempo.
const MICROSECONDS_PER_BEAT: u24 = u24::new(500_000);
/// At that tempo, a tick is a millisecond.
const TICKS_PER_BEAT: u15 = u15::new(500);
const TICKS_PER_SECOND: f64 = 1000.0;
const CHANNEL: u4 = u4::new(0);
/// The loudness of every note, out of 127.
const VELOCITY: u7 = u7::new(90);

impl Melody {
    /// The notes as a standard MIDI file of one track, at 120 beats a minute and 1000 ticks a second.
    ///
    /// ```
    /// use cantus_separate::{Melody, Pitch};
    ///
    /// let melody = Melody { pitches: vec![Pitch { hertz: 440.0, voiced: true }; 50] };
    /// assert!(melody.to_midi().starts_with(b"MThd"));
    /// ```
    pub fn to_midi(&self) -> Vec<u8> {
        let meta = |message| TrackEvent { delta: u28::new(0), kind: TrackEventKind::Meta(message) };
        let mut track = vec![meta(MetaMessage::Tempo(MICROSECONDS_PER_BEAT))];
        let mut previous_tick = 0;
        let mut add = |seconds: f64, message: MidiMessage| {
            let tick = (seconds * TICKS_PER_SECOND).round() as u32;
            let delta = u28::new(tick - previous_tick);
            track.push(TrackEvent { delta, kind: TrackEventKind::Midi { channel: CHANNEL, message } });
            previous_tick = tick;
        };
        for note in self.notes() {
            let key = u7::new(note.key);
            add(note.start, MidiMessage::NoteOn { key, vel: VELOCITY });
            add(note.end, MidiMessage::NoteOff { key, vel: u7::new(0) });
        }
        track.push(meta(MetaMessage::EndOfTrack));

        let header = Header::new(Format::SingleTrack, Timing::Metrical(TICKS_PER_BEAT));
        let mut bytes = Vec::new();
        Smf { header, tracks: vec![track] }.write(&mut bytes).expect("a track in memory is far below 4 GB");
        bytes
    }
}
