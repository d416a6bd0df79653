//! Tells titles and credits from lyrics.

use super::Stanza;
use crate::Line;
use crate::structure::plain;

/// What stands before the colon of a credit.
const CREDITS: [&str; 24] = [
    "title",
    "song",
    "artist",
    "album",
    "lyrics",
    "music",
    "author",
    "writer",
    "writers",
    "songwriter",
    "songwriters",
    "composer",
    "written by",
    "lyrics by",
    "music by",
    "source",
    "titre",
    "artiste",
    "paroles",
    "titulo",
    "artista",
    "letra",
    "titel",
    "interpret",
];
/// Titles and credits stand within this many lines of the top.
const TOP: usize = 4;

fn is_credit(text: &str, next: Option<&String>, near_top: bool) -> bool {
    let words = plain(text);
    let labelled = text.split_once(':').is_some_and(|(label, _)| CREDITS.contains(&plain(label).as_str()));
    let underlined =
        next.is_some_and(|next| next.len() >= 3 && next.chars().all(|letter| letter == '=' || letter == '-'));
    let names_page =
        [" Lyrics", " LYRICS", " Songtext", " Contributors"].iter().any(|ending| text.ends_with(ending));
    let is_header = text.starts_with("# ")
        || underlined
        || names_page
        || words.starts_with("written by ")
        || words.starts_with("lyrics by ");
    labelled || text.starts_with('©') || text == "You might also like" || (near_top && is_header)
}

/// Leaves out the lines that are certainly not sung.
pub fn without_credits(texts: &[String]) -> impl Iterator<Item = &str> {
    let first = texts.iter().position(|text| !text.is_empty()).unwrap_or(0);
    let underline = move |index: usize| texts.get(index + 1).filter(|_| index == first);
    let is_kept =
        move |&(index, text): &(usize, &String)| !is_credit(text, underline(index), index < first + TOP);
    texts.iter().enumerate().filter(is_kept).map(|(_, text)| text.as_str())
}

/// Capitals on all longer words, and no punctuation at the end.
fn is_capitalised(line: &Line) -> bool {
    let starts_small =
        |text: &str| text.chars().find(|letter| letter.is_alphanumeric()).is_some_and(char::is_lowercase);
    let small = |(index, word): (usize, &crate::Word)| {
        starts_small(&word.text) && (index == 0 || word.text.chars().count() > 4)
    };
    let mostly_small =
        2 * line.words.iter().filter(|word| starts_small(&word.text)).count() > line.words.len();
    !line.words.iter().enumerate().any(small) && !mostly_small && !line.text.ends_with([',', ';', '.'])
}

/// Marks the lines at the top that may be a title or an artist's name.
pub fn mark_headings(stanzas: &mut [Stanza]) {
    let all = || stanzas.iter().flat_map(|stanza| &stanza.lines);
    let (total, capitalised) = (all().count(), all().filter(|(line, _)| is_capitalised(line)).count());
    // A title that is also sung is rarely capitalised the same way both times.
    let comes_back: Vec<bool> =
        all().take(2).map(|(top, _)| all().filter(|(line, _)| line.text == top.text).count() > 1).collect();
    let mut before = 0;
    for stanza in
        stanzas.iter_mut().take_while(|stanza| stanza.tag.as_ref().is_none_or(|tag| tag.kind.is_empty()))
    {
        let set_apart = before + stanza.lines.len() <= 2 && stanza.times == 1;
        let alone = stanza.lines.len() == 1;
        for (line, times) in &mut stanza.lines {
            let names_artist = [" - ", " – ", " — "].iter().any(|dash| line.text.contains(dash))
                || line.text.starts_with("by ");
            let title_like = names_artist || (is_capitalised(line) && 2 * capitalised <= total + 2);
            before += 1;
            line.unsung_prior = match (set_apart, title_like) {
                _ if before > 2 || before == total || *times > 1 || line.words.len() > 14 => return,
                (true, true) => 0.7,
                (true, false) if alone && !line.text.ends_with([',', ';', '.']) => 0.3,
                (false, true) if !comes_back[before - 1] => 0.3,
                _ => return,
            };
        }
    }
}
