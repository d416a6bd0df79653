//! Tells audio and video files by their first bytes.

/// The type of an audio or video file.
pub struct RecordingType {
    pub extension: &'static str,
    pub mime_type: &'static str,
}

/// `None` for anything else.
#[cfg(feature = "file-types")]
pub fn recording_type(bytes: &[u8]) -> Option<RecordingType> {
    use infer::MatcherType::{Audio, Video};
    let kind = infer::get(bytes).filter(|kind| matches!(kind.matcher_type(), Audio | Video))?;
    Some(RecordingType { extension: kind.extension(), mime_type: kind.mime_type() })
}

/// Without the feature `file-types`, no type is known.
#[cfg(not(feature = "file-types"))]
pub fn recording_type(_: &[u8]) -> Option<RecordingType> {
    None
}
