//! Timed files in the manner of other programs.

use cantus_lyrics::{Error, Format, Note, NoteKind, TimedLine, TimedLyrics, TimedWord};

/// As `voice 1-2 text`, or with timed words `voice 1-2 syl@1|la@1.5-2`.
fn describe(line: &TimedLine) -> String {
    let word = |word: &TimedWord| {
        let syllables: Vec<String> =
            word.spelled_syllables().iter().map(|(text, own)| format!("{text}@{}", own.start)).collect();
        format!("{}-{}", syllables.join("|"), word.end)
    };
    let words: Vec<String> = line.words.iter().map(word).collect();
    let content = if words.is_empty() { line.text() } else { words.join(" ") };
    let voice = if line.sung { line.voice.as_deref().unwrap_or("") } else { "unsung" };
    format!("{voice} {}-{} {content}", line.start, line.end).trim().into()
}

/// Also reads the text as Windows saves it.
#[track_caller]
fn assert_reads(text: &str, expected: &[&str]) -> TimedLyrics {
    let lyrics = TimedLyrics::parse(text).unwrap();
    assert_eq!(lyrics.lines.iter().map(describe).collect::<Vec<_>>(), expected);
    assert_eq!(TimedLyrics::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap(), lyrics);
    lyrics
}

#[test]
fn lrc() {
    let lyrics = assert_reads(
        "[ti:Blue]\n[ar: Ann]\n[by:Bo]\n[offset:-500]\n[00:01][00:07.000]go on\n[00:03:50]stay\n[00:05.00]\n[00:09.0]",
        &["1.5-4 go on", "4-5.5 stay", "7.5-9.5 go on"],
    );
    assert!(lyrics.to_format(Format::Lrc).starts_with("[ti:Blue]\n[ar:Ann]\n[by:Bo]\n[00:01.50]"));
    assert_reads(
        "[00:01.00]v1: <00:01.00> go <00:01.50> on <00:02.00>\n[00:03.00]F: a[00:03.50]way [00:04.00]now\n[00:05.00]",
        &["v1 1-2 go@1-1.5 on@1.5-2", "F 3-5 a@3|way@3.5-4 now@4-5"],
    );
}

#[test]
fn srt_and_webvtt() {
    assert_reads(
        "1\n00:00:01,250 --> 00:00:02,000 X1:5\n{\\an8}<font color=\"red\">I <3 you</font>\n2\n\n\n\
         2\n0:00:03.5-->0:00:04\nrock &amp; roll\n3\n00:00:05,000 --> 00:00:06,000\n99\n",
        &["1.25-2 I <3 you\n2", "3.5-4 rock & roll", "5-6 99"],
    );
    assert_reads(
        "WEBVTT - song\nLanguage: en\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:03.000 line:0\n\
         <v.loud Ann Lee><c.a>go</c> <00:02.000>on</v>\n<v Bo>no\n\nNOTE not\nsung\n\n00:04.000 --> 00:05.000\n\
         <ruby>空<rt>そら</rt></ruby>&nbsp;&lt;b",
        &["Ann Lee 1-3 go@1-2 on@2-3", "Bo 1-3 no@1-3", "4-5 空 <b"],
    );
    assert_reads(
        "WEBVTT\nKind: captions\n\n00:01.000 --> 00:02.000\n \ngo<00:01.500><c> on</c>\n\n00:02.000 --> 00:02.010\ngo on\n \n\n\
         00:02.010 --> 00:03.000\ngo on\nnow",
        &["1-2 go@1-1.5 on@1.5-2", "2.01-3 now@2.01-3"],
    );
}

#[test]
fn ass() {
    let lyrics = assert_reads(
        "[Script Info]\nTitle: Blue\n[Events]\nFormat: Marked, Start, End, Name, Effect, Text\n\
         Comment: 0,0:00:00.00,0:00:01.00,,,a remark\n\
         Dialogue: 0,0:00:05.00,0:00:06.00,,,{\\i1}one, two\\Nthree{\\p1}m 0 0{\\p0}\n\
         Dialogue: 1,0:00:05.00,0:00:06.00,,,{\\i1}one, two\\Nthree{\\p1}m 0 0{\\p0}\n\
         Comment: 0,0:00:01.00,0:00:03.00,Ann,karaoke,{\\k50}{\\kf25\\b1}a{\\K25}way {\\ko50}now\n\
         Dialogue: 0,0:00:01.00,0:00:03.00,Ann,fx,{\\pos(1,2)}a",
        &["Ann 1-3 a@1.5|way@1.75-2 now@2-2.5", "5-6 one, two\nthree"],
    );
    assert_eq!(lyrics.metadata.title.as_deref(), Some("Blue"));
}

#[test]
fn ttml() {
    let lyrics = assert_reads(
        r#"<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttm="http://www.w3.org/ns/ttml#metadata" xml:lang="pt-BR">
        <head><metadata><ttm:agent xml:id="v1"><ttm:name>Ann</ttm:name></ttm:agent></metadata></head>
        <body><div begin="1:01.5" end="1:09"><p begin="1:01.5" end="1:04" ttm:agent="v1"><span begin="1:01.5"
        end="1:02">a</span><span begin="1:02" end="1:03">way</span><span ttm:role="x-translation">fora</span><span
        ttm:role="x-bg"><span begin="1:03" end="1:04">(oh)</span></span></p></div></body></tt>"#,
        &["Ann 61.5-64 a@61.5|way@62-63", "unsung 61.5-61.5 fora", "Ann 63-64 (oh)@63-64"],
    );
    assert_eq!(lyrics.language.as_deref(), Some("pt-BR"));
    // By the standard, times count from the parent's start.
    assert_reads(
        r#"<?xml version="1.0"?><t:tt xmlns:t="http://www.w3.org/ns/ttml" xmlns:p="http://www.w3.org/ns/ttml#parameter"
        p:frameRate="25" p:tickRate="100"><t:body><t:div begin="10s"><t:p begin="00:00:01:05" dur="2000ms">
        <t:span begin="0s">go</t:span> <t:span begin="50t">on</t:span></t:p>
        <t:p begin="5s" end="0.1m">a &amp;<t:br/>b</t:p></t:div></t:body></t:tt>"#,
        &["11.2-13.2 go@11.2-11.7 on@11.7-13.2", "15-16 a &\nb"],
    );
}

#[test]
fn textgrid() {
    let lyrics = assert_reads(
        "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n0\n9.125\n<exists>\n3 ! 3 tiers\n\
         \"TextTier\"\n\"beats\"\n0\n9\n1\n0.5\n\"x\"\n\
         \"IntervalTier\"\n\"Ann - words\"\n0\n9\n4\n0 1 \"sil\"\n1 4 \"away\"\n4 5 \"\"\n5 6 \"\"\"no\"\"\"\n\
         \"IntervalTier\"\n\"Ann - phones\"\n0\n9\n3\n1 2 \"AH0\"\n2 3 \"W\"\n3 4 \"EY1\"\n",
        &["Ann 1-4 a@1|way@2-4", "Ann 5-6 \"no\"@5-6"],
    );
    assert_eq!(lyrics.duration, 9.125);
}

#[test]
fn ultrastar() {
    let lyrics = assert_reads(
        "#TITLE:Blue\n#LANGUAGE:French\n#BPM:7,5\n#GAP:500,0\n#P1:Ann\nP1\n: 0 1 4 a\n* 1 1 -2 wa\n: 2 1 0 ~y \nF 3 1 0 now\n\
         P 2\nR 1 1 0 no\n: 2 1 5 ~\n- 3\n: 4 1 0 go\nE\nleft over",
        &[
            "Ann 0.5-8.5 a@0.5|wa@2.5|y@4.5-6.5 now@6.5-8.5",
            "P2 2.5-6.5 no@2.5|@4.5-6.5",
            "P2 8.5-10.5 go@8.5-10.5",
        ],
    );
    assert_eq!(lyrics.lines[0].words[0].syllables[1].note, Some(Note { pitch: 58, kind: NoteKind::Golden }));
    assert_eq!(lyrics.language.as_deref(), Some("fr"));
    assert_eq!(TimedLyrics::parse(&lyrics.to_format(Format::UltraStar)).unwrap().lines, lyrics.lines);
    assert_reads(
        "#RELATIVE:yes\n#BPM:15\n: 0 1 0 go\n- 2 4\n: 1 1 0 on\n- 3\n: 0 2 0 up\nE",
        &["0-1 go@0-1", "5-6 on@5-6", "7-9 up@7-9"],
    );
}

#[test]
fn json_may_lack_what_scripts_leave_out() {
    let lyrics = assert_reads(
        r#"{"lines": [{"text": "goat — on", "start": 1, "end": 3, "words": [
            {"text": "go", "start": 1, "end": 2}, {"text": "on", "start": 2, "end": 3}]}]}"#,
        &["1-3 go@1-2 on@2-3"],
    );
    assert_eq!(lyrics.lines[0].text(), "go — on");
}

#[test]
fn a_broken_file_is_refused_at_its_line() {
    for (text, expected) in [
        ("1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:00:03,000 --> 00:0O:04\nb", 6),
        ("[Events]\nDialogue: 0,0:00:01.00,soon,,,0,0,0,,a", 2),
        ("#TITLE:a\n: 0 1 0 go", 2),
        ("#BPM:9\n: 0 1 0 go\n: 1 on", 3),
        ("<tt>\n<body><p begin=\"soon\">a</p></body></tt>", 2),
        ("File type = \"ooTextFile\"\n\"TextGrid\"\n0 1 <exists> 1\n7", 4),
    ] {
        assert!(
            matches!(TimedLyrics::parse(text), Err(Error::Syntax { line, .. }) if line == expected),
            "{text}"
        );
    }
    assert!(matches!(TimedLyrics::parse("plain words"), Err(Error::NotTimed)));
    assert!(matches!(TimedLyrics::parse("<tt><body>"), Err(Error::Xml(_))));
    assert!(matches!(TimedLyrics::parse("{\"a\": 1}"), Err(Error::Json(_))));
    let deep = format!("<tt><body>{}{}</body></tt>", "<div>".repeat(9999), "</div>".repeat(9999));
    assert!(matches!(TimedLyrics::parse(&deep), Err(Error::Syntax { .. })));
}
