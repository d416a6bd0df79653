//! Users' text in tab-separated rows.

use std::path::Path;

/// A spreadsheet takes a cell that begins with one of these for a formula or a quotation.
const SPECIAL_STARTS: [char; 5] = ['=', '+', '-', '@', '"'];

fn guarded(text: &str, guard: &str) -> String {
    let one_cell = text.replace(char::is_control, " ");
    if text.starts_with(SPECIAL_STARTS) { format!("{guard}{one_cell}") } else { one_cell }
}

/// A user's text as one cell of a tab-separated row, which no spreadsheet takes for a formula.
pub fn cell(text: &str) -> String {
    guarded(text, "'")
}

/// The same for a path, which must still name its file.
pub fn path_cell(path: &str) -> String {
    if path == "-" { path.into() } else { guarded(path, "./") }
}

/// As [`path_cell`], keeping bytes that are not UTF-8, without which the path would name no file.
pub fn path_cell_bytes(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        let guard = if bytes.is_empty() { "./" } else { "" };
        bytes.extend(guarded(chunk.valid(), guard).bytes());
        bytes.extend(chunk.invalid());
    }
    bytes
}
