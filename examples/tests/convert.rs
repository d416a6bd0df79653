//! cantus-convert, as a script uses it.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

const LRC: &str = "[00:01.00]<00:01.00>Row <00:01.50>on<00:02.00>\n[00:02.00]\n";

fn convert(arguments: &[&str], input: &str) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_cantus-convert"))
        .args(arguments)
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A command that refuses its arguments does not read its input.
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    child.wait_with_output().unwrap()
}

#[test]
fn a_pipe_goes_to_a_file_and_back() {
    assert!(convert(&["-", "-o", "converted.ttml"], LRC).status.success());
    let written = std::fs::read_to_string(Path::new(env!("CARGO_TARGET_TMPDIR")).join("converted.ttml"));
    assert!(written.unwrap().contains("<tt "));
    let back = convert(&["converted.ttml", "--format", "elrc", "-o", "-"], "");
    assert_eq!(String::from_utf8_lossy(&back.stdout), LRC);
}

#[test]
fn a_mistake_is_one_line_that_names_it() {
    for (arguments, input, cause) in [
        (
            &["-", "-f", "json", "-o", "refused.lrc"][..],
            LRC,
            "refused.lrc: the result is not in the .lrc format",
        ),
        (&["-", "-o", "refused.docx"], LRC, "not in the .docx format"),
        (&["-"], "Row on", "cantus-align"),
        (&["missing.lrc"], "", "missing.lrc"),
    ] {
        let output = convert(arguments, input);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1));
        assert!(message.contains(cause) && message.lines().count() == 1, "{message}");
    }
}
