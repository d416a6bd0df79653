//! Lyrics that are not written as they are sung.

use anyhow::Result;
use cantus::TimedLyrics;
use cantus_benches::{Edited, Song, header, mean, percent, row, share_among, sung_errors, timed_words};
use rayon::prelude::*;

use crate::confidence::doubtful_cell;
use crate::run::{ERROR_COLUMNS, Half, Run, error_cells};

/// Changes a song's correct lyrics, perhaps with lines of another song.
type Edit = fn(Edited, &Song) -> Result<Edited>;

/// Edits that keep the sung lines in their order.
const IN_ORDER: [(&str, Edit); 9] = [
    ("A sixth of the lines missing", |lyrics, _| Ok(lyrics.without_a_verse())),
    ("One line of another song added", |lyrics, other| Ok(lyrics.with_lines_of(other, 1))),
    ("Five lines added", |lyrics, other| Ok(lyrics.with_lines_of(other, 5))),
    ("A sung first line like a title", |lyrics, _| lyrics.with_first_line_as_title()),
    ("Pasted with a site's page", |lyrics, _| lyrics.on_a_page()),
    ("LRC with a second text under each stamp", |lyrics, other| lyrics.translated(other)),
    ("LRC up to 0.4 s early", |lyrics, _| Ok(lyrics.with_stamps(0.4, |stamp| stamp))),
    ("The same for an edit with 12 s more after a minute", |lyrics, _| {
        Ok(lyrics.with_stamps(0.4, |stamp| if stamp > 60.0 { stamp + 12.0 } else { stamp }))
    }),
    ("The same for a version a tenth slower", |lyrics, _| Ok(lyrics.with_stamps(0.4, |stamp| 1.1 * stamp))),
];

const OUT_OF_ORDER: [(&str, Edit); 2] = [
    ("Repeats written once", |lyrics, _| Ok(lyrics.with_repeats_once())),
    ("Two verses swapped", |lyrics, _| Ok(lyrics.with_verses_swapped())),
];

/// Edited lyrics and their alignment.
struct Trial {
    lyrics: Edited,
    timed: TimedLyrics,
}

fn trials(runs: &[Run], edit: Edit) -> Result<Vec<Trial>> {
    let trial = |run: &Run| {
        let other = &runs[(run.number + 2) % runs.len()].song;
        let lyrics = edit(Edited::unchanged(&run.song), other)?;
        Ok(Trial { timed: run.place(&lyrics)?, lyrics })
    };
    runs.par_iter().map(trial).collect()
}

fn total(trials: &[&Trial], count: impl Fn(&Trial) -> usize) -> String {
    trials.iter().map(|trial| count(trial)).sum::<usize>().to_string()
}

fn print_in_order(runs: &[Run]) -> Result<()> {
    let counts = ["Sung lines lost", "Unsung lines timed", "Called a mismatch"];
    header(["Lyrics"].into_iter().chain(ERROR_COLUMNS).chain(counts));
    for (name, edit) in IN_ORDER {
        let trials = trials(runs, edit)?;
        for half in Half::EACH {
            let trials = half.of(runs, &trials);
            let errors = trials.iter().map(|trial| sung_errors(&trial.lyrics.judge(&trial.timed)));
            let mut cells = error_cells(&errors.collect::<Result<Vec<_>>>()?);
            cells.push(total(&trials, |trial| trial.lyrics.lines_lost(&trial.timed)));
            cells.push(total(&trials, |trial| trial.lyrics.lines_invented(&trial.timed)));
            cells.push(total(&trials, |trial| trial.timed.mismatch.into()));
            row(&format!("{name}, {}", half.name()), cells);
        }
    }
    Ok(())
}

fn print_out_of_order(runs: &[Run]) -> Result<()> {
    header(["Lyrics", "True words found", "Output words true"]);
    let truths: Vec<_> = runs.iter().map(|run| Edited::unchanged(&run.song).sung_words()).collect();
    for (name, edit) in OUT_OF_ORDER {
        let outputs: Vec<_> = trials(runs, edit)?.iter().map(|trial| timed_words(&trial.timed)).collect();
        for half in Half::EACH {
            let pairs = half.of(runs, &truths).into_iter().zip(half.of(runs, &outputs));
            let found = mean(pairs.clone().map(|(truth, output)| share_among(truth, output)));
            let true_share = mean(pairs.map(|(truth, output)| share_among(output, truth)));
            row(&format!("{name}, {}", half.name()), [percent(found), percent(true_share)]);
        }
    }
    Ok(())
}

fn print_half_wrong(runs: &[Run]) -> Result<()> {
    header(["Second half from another song", "Songs flagged", "Its words that are doubtful or unsung"]);
    let trials = trials(runs, |lyrics, other| Ok(lyrics.with_second_half_of(other)))?;
    for half in Half::EACH {
        let trials = half.of(runs, &trials);
        let flagged = total(&trials, |trial| usize::from(!trial.timed.doubtful.is_empty()));
        let words: Vec<_> = trials.iter().flat_map(|trial| trial.lyrics.judge(&trial.timed)).collect();
        let wrong = doubtful_cell(words.iter().filter(|word| word.onset.is_none()));
        row(half.name(), [format!("{flagged} of {}", trials.len()), wrong]);
    }
    Ok(())
}

pub fn print(runs: &[Run]) -> Result<()> {
    print_in_order(runs)?;
    print_out_of_order(runs)?;
    print_half_wrong(runs)
}
