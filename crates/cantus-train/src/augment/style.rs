/// What a studio's songs are like.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    /// The share of mixes in which the band is all but silent.
    pub solo_share: f32,
    /// The band's lowest and highest level in the others, in decibels over the voice.
    pub band_level: (f32, f32),
    /// The share of backings that are one instrument playing a tune.
    pub lone_lead_share: f32,
    /// The share of voices without reverberation.
    pub dry_share: f32,
    /// The share of mixes in mono.
    pub mono_share: f32,
    /// The shortest and longest note that is held at the end of a phrase, in seconds.
    pub last_note: (f32, f32),
}

impl Style {
    /// A produced pop record.
    pub const POP: Self = Self {
        solo_share: 0.06,
        band_level: (-9.0, 7.0),
        lone_lead_share: 0.0,
        dry_share: 0.12,
        mono_share: 0.15,
        last_note: (0.2, 2.4),
    };
}
