use crate::acoustic::ScoreKind;
use crate::{Listener, RecognitionError};

/// Where a [`Transcriber`](crate::Transcriber) or a searcher gets its scores.
///
/// Pass a [`Listener`] or an acoustic model to recognise audio. Pass a [`ScoreKind`] to build without an acoustic
/// model, for your own scores as a [`Heard`](crate::Heard). Either way the default weights suit the kind of scores.
#[derive(Debug, Clone)]
pub struct ScoreSource {
    listener: Option<Listener>,
    kind: ScoreKind,
}

impl<T: Into<Listener>> From<T> for ScoreSource {
    fn from(listener: T) -> Self {
        let listener = listener.into();
        Self { kind: listener.classes().kind(), listener: Some(listener) }
    }
}

impl From<ScoreKind> for ScoreSource {
    fn from(kind: ScoreKind) -> Self {
        Self { listener: None, kind }
    }
}

impl ScoreSource {
    pub(crate) fn kind(&self) -> ScoreKind {
        self.kind
    }

    pub(crate) fn listener(&self) -> Result<&Listener, RecognitionError> {
        self.listener.as_ref().ok_or(RecognitionError::NoAcousticModel)
    }
}
