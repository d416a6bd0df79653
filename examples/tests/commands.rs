//! The commands as scripts use them.

mod common;

use std::fs;
use std::process::Command;

use common::{run, scratch};

#[test]
fn lrc_by_default_and_the_same_json_on_any_threads() {
    let folder = scratch();
    let (ok, lrc, warnings) = run(folder.path(), "align song.mp3 song.txt");
    assert!(
        ok && warnings.is_empty()
            && lrc.starts_with("[00:0")
            && lrc.contains("]Twinkle, twinkle, little star,\n")
    );
    let (_, printed, _) =
        run(folder.path(), "align song.mp3 song.txt --format json --threads 1 --pin 2.3=9.05");
    assert!(run(folder.path(), "align song.mp3 song.txt -o out.JSON --threads 3 --pin 2.3=9.05").0);
    assert_eq!(fs::read_to_string(folder.path().join("out.JSON")).unwrap(), printed);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&printed).unwrap()["lines"][1]["words"][2]["start"],
        9.05
    );
}

#[test]
fn a_mismatch_is_a_result_with_a_warning() {
    let folder = scratch();
    fs::write(
        folder.path().join("other.txt"),
        "happy birthday to you\nthe wheels on the bus go round\nall through the town",
    )
    .unwrap();
    let (ok, json, warning) = run(folder.path(), "align song.mp3 other.txt --format json");
    assert!(ok && json.contains("\"mismatch\": true") && warning.contains("mismatch"));
}

#[test]
fn bad_input_gives_one_line_and_spares_the_old_output() {
    let folder = scratch();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("empty", b"");
    write("cut.mp3", &include_bytes!("../demo/song.mp3")[..90_000]);
    write("latin1.txt", b"d\xe9j\xe0 vu");
    write("long.txt", "twinkle little star\n".repeat(200).as_bytes());
    write("greek.txt", "αστέρι".as_bytes());
    write("bad.model", b"CANTUSAM\x01\0\0\0 and then nothing of use");
    write("out.lrc", b"old");
    for (arguments, expected) in [
        ("absent.mp3 song.txt", ["absent.mp3", "check the path"]),
        ("song.mp3 absent.txt", ["absent.txt", "check the path"]),
        ("empty song.txt", ["empty", "no audio"]),
        ("song.txt song.txt", ["song.txt", "not audio"]),
        ("cut.mp3 song.txt", ["cut.mp3", "cut off"]),
        ("song.mp3 empty", ["empty", "no words"]),
        ("song.mp3 latin1.txt", ["encoding", "save it as UTF-8"]),
        ("song.mp3 long.txt", ["long.txt", "600 words cannot fit"]),
        ("song.mp3 greek.txt", ["greek.txt", "Greek script"]),
        ("song.mp3 song.txt --model bad.model", ["bad.model", "damaged"]),
        ("song.mp3 song.txt --language ja", ["\"ja\"", "en, es, fr or de"]),
        ("song.mp3 song.txt --dictionary song.txt", ["song.txt: line 1", "phones"]),
        ("song.mp3 out.lrc", ["out.lrc", "also an input"]),
    ] {
        let (ok, printed, error) = run(folder.path(), &format!("align {arguments} -o out.lrc"));
        assert!(
            !ok && printed.is_empty()
                && error.lines().count() == 1
                && expected.iter().all(|part| error.contains(part)),
            "{arguments}: {error}"
        );
        assert_eq!(fs::read(folder.path().join("out.lrc")).unwrap(), b"old");
    }
}

#[test]
fn a_folder_carries_on_past_bad_files_and_keeps_old_results() {
    let folder = scratch();
    let path = |name: &str| folder.path().join(name);
    for (from, to) in [
        ("song.mp3", "v1.2.MP3"),
        ("song.txt", "V1.2.txt"),
        ("song.txt", "broken.wav"),
        ("song.txt", "broken.txt"),
        ("song.mp3", "lonely.mp3"),
    ] {
        fs::copy(path(from), path(to)).unwrap();
    }
    let (ok, _, errors) = run(folder.path(), "align . -o results --format srt");
    assert!(
        !ok && ["broken.wav", "lonely.mp3", "2 of 4"].iter().all(|part| errors.contains(part)),
        "{errors}"
    );
    assert_eq!(fs::read(path("results/song.srt")).unwrap(), fs::read(path("results/v1.2.srt")).unwrap());
    fs::write(path("results/song.srt"), "edited").unwrap();
    assert!(run(folder.path(), "align . -o results --format srt").2.contains("--overwrite"));
    assert_eq!(fs::read(path("results/song.srt")).unwrap(), b"edited");
}

#[test]
fn features_are_written_as_npy() {
    let folder = scratch();
    let frames = cantus::audio::read("demo/song.mp3").unwrap().frames();
    for (options, shape) in [
        ("--kind samples", (frames, 2)),
        ("--kind mfcc", (1 + frames / 512, 20)),
        ("--preset kaldi --deltas 2", (1 + (frames - 800) / 320, 39)),
    ] {
        assert!(run(folder.path(), &format!("features song.mp3 {options} -o out.npy")).0);
        assert_eq!(
            ndarray_npy::read_npy::<_, cantus::ndarray::Array2<f32>>(folder.path().join("out.npy"))
                .unwrap()
                .dim(),
            shape
        );
    }
}

#[test]
fn melody_and_separation_write_their_files() {
    let folder = scratch();
    let (ok, rows, _) = run(folder.path(), "melody song.mp3 --midi song.mid");
    let (time, hertz) = rows.lines().nth(415).unwrap().split_once(',').unwrap();
    assert!(ok && time == "8.30" && (hertz.parse::<f32>().unwrap() - 174.6).abs() < 5.0, "{hertz}");
    assert!(fs::read(folder.path().join("song.mid")).unwrap().starts_with(b"MThd"));

    let separate = |arguments: &str| run(folder.path(), &format!("separate {arguments}"));
    let read = |name: &str| cantus::audio::read(folder.path().join(name)).unwrap();
    assert!(separate("song.mp3 --threads 1").0 && separate("song.mp3 --vocals v.wav --plot --threads 3").0);
    assert!(
        read("v.wav") == read("song.vocals.wav")
            && read("song.accompaniment.wav").frames() == read("song.mp3").frames()
    );
    assert!(folder.path().join("song.png").exists());
    for (arguments, expected) in [
        ("song.mp3", "exists already"),
        ("v.wav --vocals ./v.wav", "also an input"),
        ("song.mp3 --vocals a --accompaniment a", "another output"),
        ("song.mp3 --method magic", "magic"),
    ] {
        assert!(separate(arguments).2.contains(expected), "{arguments}");
    }
}

#[test]
fn ultrastar_has_the_sung_pitches() {
    let (_, chart, _) = run(scratch().path(), "align song.mp3 song.txt --format ultrastar");
    let second_line = chart.split("\n- ").nth(1).unwrap().lines().skip(1);
    let notes: Vec<&str> = second_line.filter_map(|note| note.splitn(4, ' ').nth(3)).collect();
    assert_eq!(notes, ["-7 How", "-7  I", "-8  won", "-8 der", "-10  what", "-10  you", "-12  are!"]);
}

/// Clicks a word once the song has loaded, and reports through the title.
const PROBE: &str = r#"<script>
player.addEventListener("loadedmetadata", () => words[7].click());
player.addEventListener("seeked", () => { player.pause(); document.title = "lit " + document.querySelector(".now").textContent; fetch("/done"); });
</script><img src="/wait">"#;

#[test]
#[ignore = "needs chromium on PATH"]
fn the_page_plays_and_jumps_in_a_browser() {
    use std::io::{BufRead, BufReader, Write};
    let folder = scratch();
    let lyrics = include_str!("../demo/lyrics.txt")
        .replace("sky.", "sky. </script><script>document.body.remove()</script>");
    fs::write(folder.path().join("song.txt"), lyrics).unwrap();
    let page = run(folder.path(), "align song.mp3 song.txt --format html").1.replace("</body>", PROBE);

    // The page counts as loaded once its image is answered, which waits for the probe.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", server.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut waiting = Vec::new();
        for mut stream in server.incoming().flatten() {
            let request: Vec<String> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            match request.first().and_then(|line| line.split(' ').nth(1)) {
                Some("/") => {
                    write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}").unwrap()
                }
                Some("/wait") => waiting.push(stream),
                Some("/done") => return,
                _ => {}
            }
        }
    });
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
                 --disable-sync --user-data-dir=profile --timeout=60000 --dump-dom";
    let mut browser = Command::new("chromium");
    browser
        .current_dir(folder.path())
        .args(flags.split(' '))
        .args(is_root.then_some("--no-sandbox"))
        .arg(address);
    let dom = String::from_utf8(browser.output().unwrap().stdout).unwrap();
    assert!(
        dom.contains("<title>lit what</title>") && dom.contains("&lt;script&gt;document.body.remove()"),
        "{:?}",
        dom.split("<style>").next()
    );
    assert_eq!(
        [r#"<section class="chorus">"#, r#"<section class="verse">"#].map(|tag| dom.matches(tag).count()),
        [2, 1]
    );
}
