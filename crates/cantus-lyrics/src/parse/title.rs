//! Doubts the lines at the top that could be a title or an artist's name.

use super::item::Kind;
use super::names::is_title_case;
use super::stanzas::Stanza;
use crate::Line;

// Probabilities that such a line is unsung, set by judgement.
/// It is set apart and looks like a title.
const LIKELY_TITLE: f32 = 0.6;
/// It is only one of the two.
const POSSIBLE_TITLE: f32 = 0.25;
/// It is a Markdown heading.
const HEADING: f32 = 0.85;

/// A title and a name take at most this many lines, each of at most this many words.
const TITLE_LINES: usize = 2;
const TITLE_WORDS: usize = 14;

fn names_artist(text: &str) -> bool {
    [" - ", " – ", " — "].iter().any(|dash| text.contains(dash))
        || text.starts_with("by ")
        || text.starts_with("By ")
}

/// Lines that are already taken for unsung are passed over, since a title may stand under a site's header.
pub fn doubt_titles(stanzas: &mut [Stanza], capitals_stand_out: bool) {
    let candidates = || stanzas.iter().flat_map(Stanza::lines).filter(|line| line.is_probably_sung());
    // A title that is also sung is rarely capitalised the same way both times.
    let comes_back = |top: &Line| candidates().filter(|line| line.text == top.text).count() > 1;
    let coming_back: Vec<bool> = candidates().take(TITLE_LINES).map(comes_back).collect();
    let most_titles = TITLE_LINES.min(candidates().count().saturating_sub(1));

    let mut seen = 0;
    for stanza in stanzas {
        if stanza.tag.as_ref().is_some_and(|tag| tag.kind != Kind::Note) {
            return;
        }
        let own_lines = stanza.lines().filter(|line| line.is_probably_sung()).count();
        let is_set_apart = seen + own_lines <= TITLE_LINES && stanza.times == 1;
        for (line, times) in stanza.lines.iter_mut().filter(|(line, _)| line.is_probably_sung()) {
            if seen == most_titles || *times > 1 || line.words.len() > TITLE_WORDS {
                return;
            }
            let looks_like_title = names_artist(&line.text) || (capitals_stand_out && is_title_case(line));
            // Subtitles put `#` around what is sung.
            let is_heading = line.text.starts_with("# ") && line.stamp.is_none() && !line.text.ends_with('#');
            let probability = match (is_set_apart, looks_like_title) {
                _ if is_heading => HEADING,
                (true, true) => LIKELY_TITLE,
                (true, false) if own_lines == 1 && !line.text.ends_with([',', ';', '.']) => POSSIBLE_TITLE,
                (false, true) if !coming_back[seen] => POSSIBLE_TITLE,
                _ => return,
            };
            line.doubt(probability);
            seen += 1;
        }
    }
}
