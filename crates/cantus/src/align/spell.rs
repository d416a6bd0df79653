//! Describes lyrics and an acoustic model in the search's terms.

use cantus_hmm::{ScriptWord, SongLine, SongModel};
use cantus_lyrics::{Line, Phone, Pronouncer, Word};

use crate::Error;
use crate::acoustic::{Emissions, Spelling};

/// What is listened for in place of a word in a script that cannot be pronounced: one open vowel.
const STAND_IN: &str = "a";

pub fn song_model(emissions: &Emissions) -> SongModel {
    let classes = emissions.classes();
    let mut model = SongModel::new(classes.units().to_vec(), classes.pause(), emissions.frame_seconds());
    model.rests = classes.rests().to_vec();
    model.is_ctc = classes.blank().is_some();
    model.acoustic_scale = classes.acoustic_scale();
    model.log_priors = classes.log_priors().to_vec();
    model
}

fn script_word(word: &Word, spelling: &Spelling, pronouncer: &Pronouncer) -> Result<ScriptWord, Error> {
    let is_foreign = pronouncer.check_script(&word.sung).is_err();
    let token = if is_foreign { STAND_IN } else { &word.sung };
    let pronunciations = match spelling {
        Spelling::Phones => {
            let units = |phones: Vec<Phone>| phones.into_iter().map(Phone::index).collect();
            pronouncer.pronounce(token)?.into_iter().map(units).collect()
        }
        Spelling::Letters(units) => {
            let letters = pronouncer.spell(token, |letter| units.contains_key(&letter))?;
            vec![letters.chars().filter_map(|letter| units.get(&letter).copied()).collect()]
        }
    };
    Ok(ScriptWord { pronunciations, optional: word.backing || is_foreign })
}

/// Whether at least half of a line's words are in a script that can be pronounced.
pub fn can_spell(line: &Line, pronouncer: &Pronouncer) -> bool {
    let known = line.words.iter().filter(|word| pronouncer.check_script(&word.sung).is_ok()).count();
    2 * known >= line.words.len()
}

/// A line that cannot be spelled gets no words, which makes it unsung.
pub fn song_line(line: &Line, spelling: &Spelling, pronouncer: &Pronouncer) -> Result<SongLine, Error> {
    let mut spelled = SongLine::new(Vec::new());
    if can_spell(line, pronouncer) {
        for word in &line.words {
            spelled.words.push(script_word(word, spelling, pronouncer)?);
        }
    }
    spelled.unsung_prior = line.unsung_prior;
    spelled.stamp = line.stamp;
    spelled.stanza = line.stanza;
    Ok(spelled)
}
