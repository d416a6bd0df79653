"""Has ffmpeg, praatio and an XML parser read every output format, and compares them with the JSON."""

import json
import re
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

from praatio import textgrid

DEMO = Path(__file__).parents[2] / "examples" / "demo"
# What the lyrics parser leaves as text, and one format or another would take for markup.
MARKUP = r'<x>a {\b1}b\Nc --> "d"&e'
Cue = tuple[float, str]


def seconds(clock: str) -> float:
    return sum(float(part) * 60.0**power for power, part in enumerate(reversed(clock.split(":"))))


def plain(text: str) -> str:
    """Undoes the look-alike characters that stand for markup in formats without escapes."""
    return unicodedata.normalize("NFKC", text).replace("\u2060", "").strip()


def convert(path: Path, codec: str, container: str, cue: str) -> list[Cue]:
    command = ["ffmpeg", "-v", "error", "-i", str(path), "-c:s", codec, "-f", container, "-"]
    out = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [(seconds(clock.replace(",", ".")), text) for clock, text in re.findall(cue, out, re.MULTILINE)]


def read_with_ffmpeg(path: Path) -> list[Cue]:
    """ffmpeg's plain text encoder drops whatever it took for markup."""
    return convert(path, "text", "srt", r"^([\d:,]+) --> .*\n(.+)")


def read_vtt(path: Path) -> list[Cue]:
    """The plain text encoder cannot undo ffmpeg's own escapes for braces, so this goes through ASS."""
    cues = convert(path, "ass", "ass", r"^Dialogue: 0,([\d:.]+),(?:[^,]*,){7}(.+)")
    return [(start, re.sub(r"\\([{}])", r"\1", text)) for start, text in cues]


def read_lrc(path: Path) -> list[Cue]:
    """ffmpeg reads LRC lines as ASS, which LRC players do not, so its packets are taken undecoded."""
    cues = convert(path, "copy", "lrc", r"^\[(\d+:\d+\.\d+)\](.+)")
    return [(start, re.sub(r"<\d+:\d+\.\d+>", "", text)) for start, text in cues]


def read_ttml(path: Path) -> list[Cue]:
    spans = ElementTree.parse(path).iterfind(".//{http://www.w3.org/ns/ttml}span")
    return [(seconds(span.attrib["begin"]), span.text or "") for span in spans]


def read_textgrid(path: Path, tier: str) -> list[Cue]:
    grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=False, reportingMode="error")
    return [(entry.start, entry.label) for entry in grid.getTier(tier).entries]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        lyrics = Path(folder) / "lyrics.txt"
        lyrics.write_text((DEMO / "lyrics.txt").read_text().replace("sky.", f"sky. {MARKUP}"))

        def write(name: str, extension: str) -> Path:
            path = Path(folder) / f"out.{extension}"
            subprocess.run([sys.argv[1], DEMO / "song.mp3", lyrics, "--format", name, "-o", path], check=True)
            return path

        song = json.loads(write("json", "json").read_text())["lines"]
        lines = [(line["start"], line["text"]) for line in song if line.get("sung", True)]
        assert any(text.endswith(MARKUP) for _, text in lines), lines
        words = [(word["start"], word["text"]) for line in song for word in line["words"]]
        # A span also shows the loose punctuation after its word.
        spans = [(start, f"{text} -->" if text.endswith("Nc") else text) for start, text in words]
        checks = {
            "lrc": (read_lrc(write("lrc", "lrc")), lines),
            "elrc": (read_lrc(write("elrc", "lrc")), lines),
            "ass": (read_with_ffmpeg(write("ass", "ass")), lines),
            "srt": (read_with_ffmpeg(write("srt", "srt")), lines),
            "vtt": (read_vtt(write("vtt", "vtt")), lines),
            "ttml": (read_ttml(write("ttml", "ttml")), spans),
            "textgrid lines": (read_textgrid(write("textgrid", "TextGrid"), "lines"), lines),
            "textgrid words": (read_textgrid(write("textgrid", "TextGrid"), "words"), words),
        }
    failed = 0
    for name, (found, expected) in checks.items():
        if [(round(start, 2), plain(text)) for start, text in found] != expected:
            failed += 1
            print(f"{name}: read {found}, expected {expected}")
    print(f"formats: {len(checks) - failed} passed, {failed} failed")
    sys.exit(failed)


if __name__ == "__main__":
    main()
