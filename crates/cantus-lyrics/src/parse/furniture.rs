//! Recognises, line by line, what stands around lyrics: credits, and a web page's menus, adverts and addresses.
//!
//! The probabilities that such a line is unsung are set by judgement. Words are in their [`comparable`] forms.

use super::names::is_names;
use crate::script::is_mostly_latin;
use crate::text::comparable;

/// A line that songs hardly have.
pub const CLEAR: f32 = 0.95;
/// A line with a phrase that songs hardly have.
pub const LIKELY: f32 = 0.85;
/// A line that a song could have too.
pub const POSSIBLE: f32 = 0.3;

/// The most bytes in a credit's label.
const LONGEST_LABEL: usize = 48;

/// The words of which a credit's label is made.
const CREDIT_WORDS: &[&str] = &[
    "title",
    "song",
    "artist",
    "artists",
    "album",
    "lyrics",
    "lyric",
    "lyricist",
    "words",
    "music",
    "author",
    "writer",
    "writers",
    "songwriter",
    "songwriters",
    "composer",
    "composers",
    "written",
    "composed",
    "produced",
    "producer",
    "producers",
    "arranged",
    "arranger",
    "arrangement",
    "performed",
    "sung",
    "recorded",
    "mixed",
    "mixing",
    "mastered",
    "mastering",
    "published",
    "publisher",
    "translated",
    "translation",
    "transcribed",
    "submitted",
    "synced",
    "subtitles",
    "provided",
    "powered",
    "licensed",
    "source",
    "copyright",
    "label",
    "genre",
    "year",
    "released",
    "release",
    "date",
    "track",
    "credits",
    "vocals",
    "guitar",
    "bass",
    "drums",
    "tune",
    "key",
    "capo",
    "tuning",
    "tempo",
    "lrc",
    "titre",
    "artiste",
    "paroles",
    "musique",
    "auteur",
    "auteurs",
    "compositeur",
    "compositeurs",
    "paroliers",
    "titulo",
    "artista",
    "letra",
    "musica",
    "autor",
    "autores",
    "compositor",
    "compositores",
    "titel",
    "interpret",
    "text",
    "musik",
    "melodie",
    "komponist",
    "作词",
    "作詞",
    "作曲",
    "编曲",
    "編曲",
    "词",
    "詞",
    "曲",
    "制作人",
    "演唱",
    "歌手",
    "混音",
    "слова",
    "музыка",
];
/// What joins them.
const CREDIT_LINKS: [&str; 6] = ["and", "by", "s", "et", "y", "und"];
/// What stands between a credit's words and its names.
const BY: [&str; 5] = ["by", "de", "par", "por", "von"];

/// Whole lines, without their numbers.
const FURNITURE: &[&str] = &[
    "contributor",
    "contributors",
    "translations",
    "embed",
    "advertisement",
    "advertisements",
    "sponsored",
    "lyrics",
    "submit corrections",
    "submit lyrics",
    "add lyrics",
    "edit lyrics",
    "print lyrics",
    "correct lyrics",
    "read more",
    "sign up",
    "sign in",
    "log in",
    "login",
    "subscribe",
    "comments",
    "views",
    "viewers",
    "related songs",
    "top songs",
    "add to playlist",
    "add to favorites",
    "report a problem",
    "contact us",
    "about us",
    "song bio",
    "credits",
    "capo",
    "werbung",
    "anzeige",
    "publicidad",
    "publicite",
    "songtext",
    "traducciones",
    "traductions",
    "ubersetzungen",
];
/// Whole lines that could also be sung.
const MENU_ITEMS: &[&str] = &[
    "home",
    "about",
    "search",
    "menu",
    "share",
    "print",
    "cancel",
    "follow",
    "artists",
    "albums",
    "charts",
    "news",
    "videos",
    "contact",
    "facebook",
    "twitter",
    "english",
    "espanol",
    "francais",
    "deutsch",
    "italiano",
    "portugues",
    "nederlands",
    "polski",
    "turkce",
    "svenska",
    "romanization",
];
/// Parts of lines.
const PHRASES: &[&str] = &[
    "you might also like",
    "all rights reserved",
    "privacy policy",
    "terms of use",
    "terms of service",
    "cookie policy",
    "uses cookies",
    "use cookies",
    "accept cookies",
    "click here",
    "get tickets",
    "tickets from",
    "tickets as low as",
    "these lyrics",
    "lyrics are property",
    "for educational purposes",
    "for commercial use",
    "our newsletter",
    "share on facebook",
    "listen on spotify",
    "apple music",
    "amazon music",
    "free trial",
    "ringtone to your",
    "download the app",
    "how to format lyrics",
    "sign up for",
    "subscribe to",
    "tous droits reserves",
    "derechos reservados",
    "alle rechte vorbehalten",
];
/// Parts of web and mail addresses, and signs of copyright, as typed.
const SIGNS: [&str; 9] = ["http://", "https://", "www.", ".com", ".org", ".net/", "©", "℗", "Copyright "];

/// The heading of Genius's list of other songs.
pub const SUGGESTIONS: &str = "You might also like";

/// Whether what stands before a colon makes the line a credit.
pub fn is_credit_label(key: &str) -> bool {
    let is_known = |word: &str| CREDIT_WORDS.contains(&word) || CREDIT_LINKS.contains(&word);
    key.split(' ').all(is_known) && key.split(' ').any(|word| CREDIT_WORDS.contains(&word))
}

/// The probability that a line is furniture, by its own text.
pub fn probability(text: &str) -> f32 {
    let key = comparable(text);
    let without_numbers = key.trim_matches(|letter: char| letter.is_ascii_digit() || letter == ' ');
    if FURNITURE.contains(&without_numbers) {
        return CLEAR;
    }
    if let Some(probability) = labelled_credit(text) {
        return probability;
    }
    let ends_like_page =
        [" Lyrics", " Songtext", " Chords", "Read More"].iter().any(|end| text.ends_with(end));
    if ends_like_page
        || SIGNS.iter().any(|sign| text.contains(sign))
        || PHRASES.iter().any(|phrase| key.contains(phrase))
    {
        return LIKELY;
    }
    let is_concert_advert = key.starts_with("see ") && key.ends_with(" live");
    if is_concert_advert || key.ends_with(" lyrics") || MENU_ITEMS.contains(&key.as_str()) {
        return POSSIBLE;
    }
    credit_sentence(text)
}

/// "Music: Ann Smith" is a credit, while "Music: my first love" could be either.
fn labelled_credit(text: &str) -> Option<f32> {
    let (label, value) = text.split_once([':', '：'])?;
    if label.len() > LONGEST_LABEL {
        return None;
    }
    let key = comparable(label);
    let is_sentence = value.trim_start().starts_with(char::is_lowercase) && !value.contains(['.', '/']);
    if is_sentence && ["music", "words", "song", "date", "key", "year", "release"].contains(&key.as_str()) {
        return Some(POSSIBLE);
    }
    (is_credit_label(&key) || (!is_mostly_latin(label) && is_names(value))).then_some(CLEAR)
}

/// "Written by Ann Smith" is a credit, while "Written by the stars" could be either.
fn credit_sentence(text: &str) -> f32 {
    let mut has_credit_word = false;
    let mut rest = text;
    while let Some((word, after)) = rest.split_once(' ') {
        let key = comparable(word);
        if has_credit_word && BY.contains(&key.as_str()) {
            let has_article = ["the", "a", "my", "your", "la", "el"].iter().any(|article| {
                after.split_once(' ').is_some_and(|(first, _)| first.eq_ignore_ascii_case(article))
            });
            return if is_names(after) && !has_article { LIKELY } else { POSSIBLE };
        }
        if CREDIT_WORDS.contains(&key.as_str()) {
            has_credit_word = true;
        } else if !key.is_empty() && !CREDIT_LINKS.contains(&key.as_str()) {
            break;
        }
        rest = after;
    }
    0.0
}

/// Splits off the furniture that copying from Genius glues to a line, as in `the end.You might also like12Embed`.
pub fn unglue(line: &str) -> Vec<&str> {
    let mut embed = "";
    let mut rest = line;
    if let Some(before) = line.strip_suffix("Embed").filter(|before| !before.ends_with(' ')) {
        rest = before.trim_end_matches(|letter: char| letter.is_ascii_digit());
        embed = &line[rest.len()..];
    }
    let mut parts = match rest.split_once(SUGGESTIONS) {
        Some((before, after)) if !after.starts_with([' ', ':', '.', '…']) => {
            vec![before, SUGGESTIONS, after, embed]
        }
        _ if embed.is_empty() => return vec![line],
        _ => vec![rest, embed],
    };
    parts.retain(|part| !part.is_empty());
    parts
}
