//! The song's page in a real browser.

pub mod common;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use common::{run, scratch};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir=profile --timeout=60000 --dump-dom";

/// Clicks a word once the song has loaded, and reports through the title.
const PROBE: &str = r#"<script>
player.addEventListener("loadedmetadata", () => words[7].click());
player.addEventListener("seeked", () => { player.pause(); document.title = "lit " + document.querySelector(".now").textContent; fetch("/done"); });
</script><img src="/wait">"#;

fn requested_path(stream: &TcpStream) -> Option<String> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    Some(head.first()?.split(' ').nth(1)?.into())
}

/// The page counts as loaded once its image is answered, so that request is held until the probe is done.
fn serve(server: &TcpListener, page: &str) {
    let mut held = Vec::new();
    for mut stream in server.incoming().flatten() {
        match requested_path(&stream).as_deref() {
            Some("/") => write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}").unwrap(),
            Some("/wait") => held.push(stream),
            Some("/done") => return,
            _ => {}
        }
    }
}

fn dom_after_loading(page: String, folder: &Path) -> String {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", server.local_addr().unwrap());
    std::thread::spawn(move || serve(&server, &page));
    let mut browser = Command::new("chromium");
    browser.current_dir(folder).args(FLAGS.split(' '));
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    if is_root {
        browser.arg("--no-sandbox");
    }
    String::from_utf8(browser.arg(address).output().unwrap().stdout).unwrap()
}

#[test]
#[ignore = "needs chromium on PATH"]
fn the_page_plays_and_jumps_in_a_browser() {
    let folder = scratch();
    // The parser takes whole tags for markup, so these are left open.
    let lyrics = include_str!("../demo/lyrics.txt").replace("sky.", "sky. </script <!--");
    fs::write(folder.path().join("song.txt"), lyrics).unwrap();
    let (_, page, _) = run(folder.path(), "align song.mp3 song.txt --format html");

    let dom = dom_after_loading(page.replace("</body>", PROBE), folder.path());
    assert!(dom.contains("<title>lit what</title>"), "{:?}", dom.split("<style>").next());
    assert!(dom.contains("&lt;/script"));
    assert_eq!(dom.matches(r#"<section class="chorus">"#).count(), 2);
    assert_eq!(dom.matches(r#"<section class="verse">"#).count(), 1);
}
