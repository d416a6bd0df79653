"""Times Cantus and its peers on the same real input, one thread each, and checks that they agree.

Prints tab-separated rows: name, input, peer, peer's seconds, our seconds, ratio.
"""

import csv
import itertools
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import kaldi_native_fbank as knf
import librosa
import numpy as np
import numpy.typing as npt
from pocketsphinx import Decoder

Samples = npt.NDArray[np.float32]
RATE = 16_000


def best_seconds(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def row(name: str, source: str, peer: str, theirs: float, ours: float) -> None:
    print(f"{name}\t{source}\t{peer}\t{theirs:.5f}\t{ours:.5f}\t{theirs / ours:.2f}", flush=True)


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def decode(song: Path) -> Samples:
    raw = run("ffmpeg", "-v", "error", "-i", song, "-ac", "1", "-ar", str(RATE), "-f", "s16le", "-")
    return (np.frombuffer(raw, np.int16) / 32768).astype(np.float32)


def kaldi_mfcc(signal: Samples, rate: int) -> Samples:
    options = knf.MfccOptions()
    options.frame_opts.dither = 0
    options.frame_opts.samp_freq = rate
    stream = knf.OnlineMfcc(options)
    stream.accept_waveform(rate, signal * 32768)
    stream.input_finished()
    return np.array([stream.get_frame(frame) for frame in range(stream.num_frames_ready)], np.float32)


def librosa_mfcc(signal: Samples) -> Samples:
    return np.asarray(librosa.feature.mfcc(y=signal, sr=RATE, n_mfcc=13, n_mels=40, n_fft=512, hop_length=160).T)


def require_close(what: str, ours: Samples, theirs: Samples) -> None:
    difference = float(np.abs(ours - theirs).max())
    print(f"{what}: largest difference {difference:.4f}", file=sys.stderr)
    if not difference <= 0.01:
        sys.exit(f"{what}: the results differ")


def check_presets(programs: Path, song: Path, scratch: Path) -> None:
    """Kaldi is compared at 16 kHz. At a song's own rate its top bands hold little but rounding noise."""

    def ours(audio: Path, *options: str) -> Samples:
        run(programs / "cantus-features", audio, *options, "-o", scratch / "out.npy")
        return np.asarray(np.load(scratch / "out.npy"))

    signal = ours(song, "--kind", "samples").mean(axis=1)
    theirs = librosa.feature.mfcc(y=signal, sr=librosa.get_samplerate(song)).T
    require_close(f"librosa, {song.name}", ours(song, "--preset", "librosa"), theirs)
    wav = scratch / "speech-rate.wav"
    run("ffmpeg", "-v", "error", "-y", "-i", song, "-ac", "1", "-ar", str(RATE), wav)
    require_close(f"kaldi, {song.name}", ours(wav, "--preset", "kaldi"), kaldi_mfcc(decode(wav), RATE))


def compare_mfcc(programs: Path, signal: Samples, scratch: Path) -> None:
    for seconds, runs in [(3, 200), (240, 10), (3600, 2)]:
        clip = np.resize(signal[10 * RATE :], seconds * RATE)
        np.save(scratch / "in.npy", clip)
        ours = float(run(programs / "time-mfcc", scratch / "in.npy", scratch / "out.npy", str(runs)))
        require_close(f"mfcc, {seconds} s", np.load(scratch / "out.npy"), librosa_mfcc(clip))
        row("mfcc", f"{seconds} s", "librosa", best_seconds(partial(librosa_mfcc, clip), runs), ours)


def pocketsphinx_seconds(song: Path) -> float:
    """Only the alignment is timed: not decoding, nor loading the model. Words that it does not know are left out."""
    decoder = Decoder(lm=None, beam=1e-300, pbeam=1e-300, wbeam=1e-300, bestpath=False, loglevel="FATAL")
    words = re.findall(r"[a-z']+", song.with_suffix(".txt").read_text().lower().replace("\u2019", "'"))
    samples = (decode(song) * 32768).astype(np.int16).tobytes()

    def align() -> None:
        decoder.set_align_text(" ".join(word for word in words if decoder.lookup_word(word)))
        decoder.start_utt()
        decoder.process_raw(samples, full_utt=True)
        decoder.end_utt()

    seconds = best_seconds(align, 1)
    if decoder.hyp() is None:
        print(f"PocketSphinx found no path for {song.name}", file=sys.stderr)
    return seconds


def compare_alignment(programs: Path, songs: list[Path]) -> None:
    variants = {"align": ("neural", "1"), "align-2-threads": ("neural", "2"), "align-gmm": ("gmm", "1")}
    totals = dict.fromkeys(["peer", *variants], 0.0)
    for song in songs:
        theirs = pocketsphinx_seconds(song)
        totals["peer"] += theirs
        for name, (model, threads) in variants.items():
            options = ("--model", model, "--threads", threads)
            ours = best_seconds(partial(run, programs / "cantus-align", song, song.with_suffix(".txt"), *options), 2)
            totals[name] += ours
            row(name, song.name, "PocketSphinx", theirs, ours)
    for name in variants:
        row(name, f"all {len(songs)} songs", "PocketSphinx", totals["peer"], totals[name])


def time_hour(programs: Path, songs: list[Path], scratch: Path) -> None:
    """Compares an hour of joined songs with the same songs one by one, all as WAV."""
    parts, seconds = [], 0.0
    for song in itertools.cycle(songs):
        part = scratch / f"{song.stem}.wav"
        run("ffmpeg", "-v", "error", "-y", "-i", song, "-ac", "2", "-ar", "44100", part)
        parts.append((part, song.with_suffix(".txt")))
        seconds += librosa.get_duration(path=part)
        if seconds >= 3600:
            break
    (scratch / "list").write_text("".join(f"file '{part}'\n" for part, _ in parts))
    (scratch / "hour.txt").write_text("\n".join(lyrics.read_text() for _, lyrics in parts))
    run("ffmpeg", "-v", "error", "-f", "concat", "-safe", "0", "-i", scratch / "list", scratch / "hour.wav")

    def align(audio: Path, lyrics: Path) -> float:
        return best_seconds(partial(run, programs / "cantus-align", audio, lyrics, "--threads", "1"), 1)

    singly = sum(align(*part) for part in parts)
    row(
        "align-hour",
        f"{seconds:.0f} s",
        "Cantus, song by song",
        singly,
        align(scratch / "hour.wav", scratch / "hour.txt"),
    )


def main() -> None:
    programs, folder = Path(sys.argv[1]), Path(sys.argv[2]) / "songs"
    with (folder / "index.tsv").open(encoding="utf-8") as index:
        rows = csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE)
        songs = [folder / entry["path"] for entry in rows if entry["language"] == "en"]
    with tempfile.TemporaryDirectory() as scratch:
        for song in {song.suffix: song for song in songs}.values():
            check_presets(programs, song, Path(scratch))
        compare_mfcc(programs, decode(songs[0]), Path(scratch))
        compare_alignment(programs, songs)
        time_hour(programs, songs, Path(scratch))


if __name__ == "__main__":
    main()
