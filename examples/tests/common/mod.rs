//! Runs the commands in a scratch folder.

use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

/// A scratch folder with the demo's `song.mp3` and `song.txt`.
pub fn scratch() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy("demo/song.mp3", folder.path().join("song.mp3")).unwrap();
    std::fs::copy("demo/lyrics.txt", folder.path().join("song.txt")).unwrap();
    folder
}

/// `align song.mp3` stands for `cantus-align song.mp3`. In an argument, `~` stands for a space.
pub fn command(folder: &Path, line: &str) -> Command {
    let (name, arguments) = line.split_once(' ').unwrap();
    let mut command =
        Command::new(Path::new(env!("CARGO_BIN_EXE_cantus-align")).with_file_name(format!("cantus-{name}")));
    command.current_dir(folder).args(arguments.split(' ').map(|argument| argument.replace('~', " ")));
    command
}

/// Whether it succeeded, and its standard output and error.
pub fn run(folder: &Path, line: &str) -> (bool, String, String) {
    let Output { status, stdout, stderr } = command(folder, line).output().unwrap();
    (status.success(), String::from_utf8_lossy(&stdout).into(), String::from_utf8(stderr).unwrap())
}
