//! A picture of a separation.

use cantus_features::song::MidSide;
use cantus_separate::{Plot, PlotPiece};

use super::Separator;
use crate::pass::{Gather, Piece, Stage};
use crate::{Error, Input};

impl Gather for Plot {
    type Part = PlotPiece;

    fn push(&mut self, part: PlotPiece) -> Result<(), Error> {
        self.append(part);
        Ok(())
    }
}

impl Separator {
    /// A PNG picture of the spectrogram with the melody, and of the mask that the method amounts to.
    ///
    /// # Errors
    ///
    /// As [`Separator::separate`].
    pub fn plot<'a>(&self, input: impl Into<Input<'a>>) -> Result<Vec<u8>, Error> {
        input.into().run(self.plot_stage())
    }

    pub(crate) fn plot_stage(&self) -> Stage<'_, Vec<u8>> {
        let stage = Stage::new(Self::NEEDS, Plot::default(), |piece| self.plot_piece(piece));
        stage.map(|gathered| Ok(gathered.parts.to_png()?))
    }

    fn plot_piece(&self, piece: &Piece) -> Result<PlotPiece, Error> {
        let window = piece.window(Self::NEEDS.context);
        let voice = MidSide::from_interleaved(&self.voice_in(piece, &window)?, window.layout.channels());
        let mixture = self.analyse(piece)?;
        Ok(PlotPiece::new(&mixture.sound, &voice, &mixture.melody, mixture.own_frames.clone())?)
    }
}
