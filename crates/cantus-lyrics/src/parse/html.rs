//! Takes the HTML and the forum markup (BBCode) out of pasted text.
//!
//! Pasted text is seldom a well-formed page, and may have angle brackets of its own, as in `<Chorus>` or `<3`. So
//! only what is clearly a tag goes, and the text's own line ends stay.

use std::borrow::Cow;

use html_escape::decode_html_entities;

use crate::text::split_while;

/// Elements that stand within a line.
const INLINE: &[&str] = &[
    "a", "abbr", "b", "big", "button", "cite", "code", "del", "em", "font", "i", "img", "input", "ins",
    "label", "link", "mark", "meta", "nobr", "q", "ruby", "s", "small", "span", "strike", "strong", "sub",
    "sup", "tt", "u", "wbr",
];
/// Elements that have lines of their own.
const BLOCKS: &[&str] = &[
    "article", "aside", "body", "center", "dd", "div", "dl", "dt", "footer", "form", "header", "html", "li",
    "main", "nav", "ol", "pre", "section", "table", "tbody", "td", "th", "tr", "ul",
];
/// Elements that have a stanza of their own.
const PARAGRAPHS: &[&str] = &["blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "p"];
/// Elements whose content a browser does not show as the page's text.
const HIDDEN: &[&str] =
    &["head", "iframe", "noscript", "rp", "rt", "script", "style", "svg", "template", "title"];
/// Chord sites put `[ch]` around each chord, which then reads as one in square brackets.
const BBCODE: [(&str, &str); 10] = [
    ("[ch]", "["),
    ("[/ch]", "]"),
    ("[tab]", ""),
    ("[/tab]", ""),
    ("[b]", ""),
    ("[/b]", ""),
    ("[i]", ""),
    ("[/i]", ""),
    ("[u]", ""),
    ("[/u]", ""),
];

pub fn to_text(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    // Sites often escape their text twice, which gives `&amp;#39;` and `&lt;br&gt;`.
    for _ in 0..2 {
        if text.contains('<') {
            text = without_tags(&text).into();
        }
        if let Cow::Owned(decoded) = decode_html_entities(&text) {
            text = with_windows_punctuation(&decoded).into();
        }
    }
    if text.contains("[/") {
        for (code, replacement) in BBCODE {
            text = text.replace(code, replacement).into();
        }
    }
    text
}

/// HTML reads `&#146;` and its neighbours as Windows-1252 has them, and not as control codes.
fn with_windows_punctuation(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    for letter in text.chars() {
        match u8::try_from(letter) {
            Ok(byte @ 0x80..=0x9f) => mended += &encoding_rs::WINDOWS_1252.decode(&[byte]).0,
            _ => mended.push(letter),
        }
    }
    mended
}

/// The text so far, and the line ends that are due before more of it.
#[derive(Default)]
struct Output {
    text: String,
    /// Line ends in the source.
    source_breaks: usize,
    /// Line ends that tags ask for.
    tag_breaks: usize,
}

impl Output {
    fn push(&mut self, text: &str) {
        for letter in text.replace("\r\n", "\n").chars() {
            if matches!(letter, '\n' | '\r') {
                self.source_breaks += 1;
                continue;
            }
            // `<br>` at the end of a line makes one break, not two.
            let breaks = self.source_breaks.max(self.tag_breaks);
            if breaks == 0 || !letter.is_whitespace() {
                self.text.extend(std::iter::repeat_n('\n', breaks));
                self.text.push(letter);
                self.source_breaks = 0;
                self.tag_breaks = 0;
            }
        }
    }
}

fn without_tags(text: &str) -> String {
    let lower_case = text.to_ascii_lowercase();
    let mut out = Output::default();
    // Ends that are not in the rest of the text. Looking for one again and again would take quadratic time.
    let mut missing: Vec<String> = Vec::new();
    let mut position = 0;
    while let Some(offset) = text[position..].find('<') {
        out.push(&text[position..position + offset]);
        position += offset;
        let rest = &lower_case[position..];
        let mut length_through = |end: String| {
            let found = if missing.contains(&end) { None } else { rest.find(&end).map(|at| at + end.len()) };
            if found.is_none() && !missing.contains(&end) {
                missing.push(end);
            }
            found
        };
        if rest.starts_with("<!--")
            && let Some(length) = length_through("-->".into())
        {
            position += length;
        } else if let Some((name, length)) = tag(rest) {
            let is_hidden = HIDDEN.contains(&name) && !rest.starts_with("</");
            let hidden_length = if is_hidden { length_through(format!("</{name}>")) } else { None };
            position += hidden_length.unwrap_or(length);
            out.tag_breaks = match name {
                "br" => out.tag_breaks + 1,
                _ if PARAGRAPHS.contains(&name) => out.tag_breaks.max(2),
                _ if BLOCKS.contains(&name) => out.tag_breaks.max(1),
                _ => out.tag_breaks,
            };
        } else {
            out.push("<");
            position += 1;
        }
    }
    out.push(&text[position..]);
    out.text
}

/// The name and the length of the tag at the start of a lower-case text.
fn tag(text: &str) -> Option<(&str, usize)> {
    let end = 1 + text[1..].find(['<', '>'])?;
    let inside = text[..=end].strip_prefix('<')?.strip_suffix('>')?;
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "-:".contains(letter);
    let (name, attributes) = split_while(inside.trim_start_matches(['/', '!', '?']), is_name);
    let is_known =
        name == "br" || [INLINE, BLOCKS, PARAGRAPHS, HIDDEN].iter().any(|names| names.contains(&name));
    // `<I love you>` is not an `i` element.
    let is_bare = attributes.trim_matches([' ', '/']).is_empty();
    let is_clearly_tag =
        attributes.contains('=') || (is_bare && inside.starts_with('/')) || name == "doctype";
    let starts_with_letter = name.starts_with(|letter: char| letter.is_ascii_alphabetic());
    (starts_with_letter && (is_clearly_tag || (is_known && is_bare))).then_some((name, end + 1))
}
