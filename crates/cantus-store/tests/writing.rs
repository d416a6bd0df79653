//! Outputs of every kind: nothing that was there may be lost.
#![cfg(all(unix, feature = "write"))]

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use cantus_store::{UpdateLock, WholeFile, read, write_whole, write_whole_with};

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn an_open_descriptor_is_appended_to_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    fs::write(&log, "old ").unwrap();
    let open = File::options().append(true).open(&log).unwrap();
    let descriptor = format!("/dev/fd/{}", open.as_raw_fd());
    let link = folder.path().join("link");
    symlink(&descriptor, &link).unwrap();
    write_whole(&descriptor, b"first ").unwrap();
    write_whole(&link, b"second").unwrap();
    assert_eq!(fs::read_to_string(log).unwrap(), "old first second");
}

#[test]
fn links_are_written_through_and_modes_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let [link, target, ordinary] = ["link", "target", "ordinary"].map(|name| folder.path().join(name));
    symlink("target", &link).unwrap();
    fs::write(&ordinary, "").unwrap();
    write_whole(&link, b"new").unwrap();
    assert_eq!(mode(&target), mode(&ordinary));

    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    write_whole(&link, b"newer").unwrap();
    assert!(link.is_symlink());
    assert_eq!(mode(&target), 0o640);
    assert_eq!(fs::read(target).unwrap(), b"newer");
}

#[test]
fn a_named_pipe_gets_everything() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let content = vec![7; 1 << 20];
    std::thread::scope(|scope| {
        scope.spawn(|| write_whole(&pipe, &content).unwrap());
        assert_eq!(read(&pipe, 1 << 20).unwrap(), content);
    });
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    let outcome = write_whole_with(&path, |out| {
        out.write_all(b"half")?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(outcome.is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn an_unfinished_file_does_not_take_the_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let file = WholeFile::create(&path).unwrap();
    file.file().write_all(b"all").unwrap();
    assert!(!path.exists());
    file.commit().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"all");
}

#[test]
fn errors_name_the_mistake() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    symlink("loop", path("loop")).unwrap();
    for (name, expected) in
        [(".", "is a folder"), ("new/", "is a folder"), ("a/b", "its folder"), ("loop", "a loop")]
    {
        let message = write_whole(path(name), b"").unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    for (name, expected) in [(".", "is a folder"), ("absent", "no such file")] {
        let message = read(&path(name), 1 << 20).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn locked_updates_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("counts");
    fs::write(&path, "").unwrap();
    let append = || {
        let _lock = UpdateLock::acquire(&path).unwrap();
        let mut bytes = read(&path, 100).unwrap();
        bytes.push(1);
        write_whole(&path, &bytes).unwrap();
    };
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(append);
        }
    });
    assert_eq!(fs::read(&path).unwrap().len(), 8);
}
