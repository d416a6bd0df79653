//! The backings and the lead instruments.

use std::io::Cursor;
use std::path::PathBuf;

use cantus_audio::Encoding;
use rayon::prelude::*;

use super::Recipe;
use crate::augment::{Backings, Instruments, Part, Track};
use crate::{Error, Rng, corpus, files};

/// The pieces that the made-up band plays of each part, and their length in seconds.
const BAND_PIECES: usize = 900;
const PIECE_SECONDS: f32 = 10.0;
/// The weight of the made-up band, over that of all soundtracks.
const MADE_UP_WEIGHT: f32 = 0.4;
/// The weight of the produced stems, over that of both.
const STEMS_WEIGHT: f32 = 0.1;

fn read_tracks(paths: &[PathBuf]) -> Result<Vec<Track>, Error> {
    paths.par_iter().map(|path| Track::read(path)).collect()
}

fn total_weight(backings: &[Backings]) -> f32 {
    backings.iter().map(|kind| kind.weight).sum()
}

impl Recipe {
    /// Debian's soundtracks and the made-up band.
    pub(super) fn backings(&self) -> Result<Vec<Backings>, Error> {
        let mut backings = Vec::new();
        for package in files::entries(&self.work.join("music"))? {
            let tracks = read_tracks(&files::entries(&package)?)?;
            // Between an equal share for each package and one for each track.
            backings.push(Backings { weight: (tracks.len() as f32).sqrt(), tracks });
        }
        let weight = total_weight(&backings) * MADE_UP_WEIGHT;
        backings.push(Backings { tracks: self.band(Part::Accompaniment)?, weight });
        Ok(backings)
    }

    /// Adds the bands of produced songs.
    pub(super) fn add_stems(&self, backings: &mut Vec<Backings>) -> Result<(), Error> {
        let tracks = read_tracks(&corpus::stems(&self.data.join("stems"), "band")?)?;
        backings.push(Backings { tracks, weight: total_weight(backings) * STEMS_WEIGHT });
        Ok(())
    }

    /// Plays the made-up band's pieces, or reads them from an earlier run.
    pub(super) fn band(&self, part: Part) -> Result<Vec<Track>, Error> {
        let name = format!("{part:?}").to_lowercase();
        let folder = self.work.join(&name);
        std::fs::create_dir_all(&folder).map_err(|cause| Error::material(&folder, cause))?;
        let instruments = Instruments::read(&self.work.join("instruments.sf2"))?;
        let piece = |index: usize| {
            let path = folder.join(format!("{index}.wav"));
            if !path.exists() {
                let audio = instruments.play(part, PIECE_SECONDS, &mut Rng::new(&name, index))?;
                let mut wav = Cursor::new(Vec::new());
                audio.write(&mut wav, Encoding::WavFloat)?;
                cantus::store::write_whole(&path, wav.get_ref())?;
            }
            Track::read(&path)
        };
        (0..BAND_PIECES).into_par_iter().map(piece).collect()
    }
}
