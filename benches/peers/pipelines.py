"""The commands that take whole songs."""

import csv
import itertools
import re
import shutil
import sys
from pathlib import Path

import librosa
import numpy as np
from pocketsphinx import Decoder

from harness import RATE, Bench, best_seconds, decode, require_close, row, run


def pocketsphinx(song: Path, lyrics: str, runs: int) -> tuple[float, list[float]]:
    """The seconds of the alignment alone, without decoding or loading, and the onsets of the words that it knows."""
    decoder = Decoder(lm=None, beam=1e-300, pbeam=1e-300, wbeam=1e-300, bestpath=False, loglevel="FATAL")
    words = re.findall(r"[a-z']+", lyrics.lower().replace("\u2019", "'"))
    samples = (decode(song) * 32768).astype(np.int16).tobytes()

    def align() -> None:
        decoder.set_align_text(" ".join(word for word in words if decoder.lookup_word(word)))
        decoder.start_utt()
        decoder.process_raw(samples, full_utt=True)
        decoder.end_utt()

    seconds = best_seconds(align, runs)
    if decoder.hyp() is None:
        print(f"PocketSphinx found no path for {song.name}", file=sys.stderr)
    return seconds, [word.start_frame / 100 for word in decoder.seg() or [] if word.word[0].isalpha()]


def compare_phrase(bench: Bench) -> None:
    """A sentence of speech, on which PocketSphinx is right too."""
    with (bench.data / "arctic/index.tsv").open(encoding="utf-8") as index:
        entry = next(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    path, lyrics = bench.data / "arctic" / entry["path"], bench.scratch / "phrase.txt"
    lyrics.write_text(entry["text"])
    theirs, their_onsets = pocketsphinx(path, entry["text"], 10)
    signal = decode(path)
    ours, onsets = bench.library("align", 10, signal, lyrics)
    require_close("align: onsets", onsets[:, 0], np.array(their_onsets, np.float32), 0.3)
    row("align", f"{len(signal) / RATE:.0f} s", {"PocketSphinx": theirs}, ours)


def compare_alignment(bench: Bench) -> None:
    compare_phrase(bench)
    variants = {"align": ("neural", 1), "align-2-threads": ("neural", 2), "align-gmm": ("gmm", 1)}
    totals = dict.fromkeys(["peer", *variants], 0.0)
    for song in bench.songs:
        theirs, _ = pocketsphinx(song, song.with_suffix(".txt").read_text(), 1)
        totals["peer"] += theirs
        for name, (model, threads) in variants.items():
            ours = bench.command("align", song, song.with_suffix(".txt"), "--model", model, runs=2, threads=threads)
            totals[name] += ours
            if name == "align":
                row(name, song.name, {"PocketSphinx": theirs}, ours)
    for name in variants:
        row(name, f"all {len(bench.songs)} songs", {"PocketSphinx": totals["peer"]}, totals[name])


def time_hour(bench: Bench) -> None:
    """Compares an hour of joined songs with the same songs one by one, all as WAV."""
    parts, seconds, scratch = [], 0.0, bench.scratch
    for song in itertools.cycle(bench.songs):
        part = scratch / f"{song.stem}.wav"
        run("ffmpeg", "-v", "error", "-y", "-i", song, "-ac", "2", "-ar", "44100", part)
        parts.append((part, song.with_suffix(".txt")))
        seconds += librosa.get_duration(path=part)
        if seconds >= 3600:
            break
    (scratch / "list").write_text("".join(f"file '{part}'\n" for part, _ in parts))
    (scratch / "hour.txt").write_text("\n".join(lyrics.read_text() for _, lyrics in parts))
    run("ffmpeg", "-v", "error", "-f", "concat", "-safe", "0", "-i", scratch / "list", scratch / "hour.wav")
    singly = sum(bench.command("align", *part) for part in parts)
    joined = bench.command("align", scratch / "hour.wav", scratch / "hour.txt")
    row("align-hour", f"{seconds:.0f} s", {"Cantus, song by song": singly}, joined)


def time_analysis(bench: Bench) -> None:
    """Compares one pass with the five commands that give the same results."""
    apart = together = 0.0
    for song in bench.songs[:3]:
        lyrics = song.with_suffix(".txt")
        stems = ["--vocals", bench.scratch / "vocals.wav", "--accompaniment", bench.scratch / "band.wav"]
        commands: dict[str, list[str | Path]] = {
            "align": [song, lyrics, "--format", "json"],
            "detect": [song],
            "language": ["identify", song],
            "melody": [song],
            "separate": [song, *map(str, stems)],
        }
        apart += sum(bench.command(name, *arguments, runs=2) for name, arguments in commands.items())
        together += bench.command("analyse", song, "--lyrics", lyrics, "--overwrite", "-o", bench.scratch, runs=2)
    row("analyse", "3 songs", {"Cantus, five commands": apart}, together)


def time_commands(bench: Bench) -> None:
    """Every other command against real time, and training and folders on two threads against one."""
    song, out, folder = bench.songs[0], bench.scratch / "out", bench.scratch / "songs"
    folder.mkdir()
    for each in bench.songs[:6]:
        shutil.copy(each, folder)
        shutil.copy(each.with_suffix(".txt"), folder)
    labels = {"halves": ["vocal", "instrumental"] * 3, "lyrics": [each.stem + ".txt" for each in bench.songs]}
    for name, column in labels.items():
        rows = zip(bench.songs[:6], column, strict=False)
        (folder / f"{name}.csv").write_text("path,label\n" + "".join(f"{each.name},{label}\n" for each, label in rows))
    batches: dict[str, list[str | Path]] = {
        "align": [folder, "--overwrite", "-o", bench.scratch / "timed"],
        "detect": ["train", folder / "halves.csv", "-o", out],
        "language": ["train", folder / "halves.csv", "-o", out],
        "adapt": [folder / "lyrics.csv", "-o", out],
        "singer": ["train", folder / "halves.csv", "-o", out],
    }
    for name, arguments in batches.items():
        one, two = (bench.command(name, *arguments, threads=threads) for threads in (1, 2))
        row(f"{name}-2-threads", "6 songs", {"one thread": one}, two)
    lines = ["singer identify --model {out}", "language identify", "detect", "melody", "transcribe"]
    lines += ["transcribe --phones", "transcribe --model gmm"]
    lines += [f"separate --vocals {{out}} --method {name}" for name in ["neural", "nmf", "sinusoidal", "azimuth"]]
    for line in lines:
        name, *options = (word.format(out=out) for word in line.split())
        label = re.sub(r" --\w+ {out}", "", line)
        row(label, song.name, {"real time": librosa.get_duration(path=song)}, bench.command(name, *options, song))
