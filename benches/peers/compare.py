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

import essentia.standard
import kaldi_native_fbank as knf
import librosa
import numpy as np
import numpy.typing as npt
from pocketsphinx import Decoder
from sklearn.decomposition import NMF

Samples = npt.NDArray[np.float32]
Library = Callable[[str, Samples, int], tuple[float, Samples]]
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


def decode(song: Path, rate: int = RATE) -> Samples:
    raw = run("ffmpeg", "-v", "error", "-i", song, "-ac", "1", "-ar", str(rate), "-f", "s16le", "-")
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


def time_library(programs: Path, scratch: Path, task: str, data: Samples, runs: int) -> tuple[float, Samples]:
    np.save(scratch / "in.npy", np.ascontiguousarray(np.atleast_2d(data)))
    seconds = float(run(programs / "time-library", task, scratch / "in.npy", scratch / "out.npy", str(runs)))
    return seconds, np.load(scratch / "out.npy")


def compare_mfcc(library: Library, signal: Samples) -> None:
    for seconds, runs in [(3, 200), (240, 10), (3600, 2)]:
        clip = np.resize(signal[10 * RATE :], seconds * RATE)
        ours, frames = library("mfcc", clip, runs)
        require_close(f"mfcc, {seconds} s", frames, librosa_mfcc(clip))
        row("mfcc", f"{seconds} s", "librosa", best_seconds(partial(librosa_mfcc, clip), runs), ours)


def require_same_pitch(what: str, ours: Samples, theirs: Samples, least: float) -> None:
    voiced = (ours > 0) & (theirs > 0)
    share = float(np.mean(np.abs(np.log2(ours[voiced] / theirs[voiced])) < 1 / 24))
    print(f"{what}: {share:.1%} of the {voiced.sum()} frames that both call voiced agree", file=sys.stderr)
    if not share >= least:
        sys.exit(f"{what}: the results differ")


def compare_pyin(library: Library, signal: Samples) -> None:
    for seconds, runs in [(3, 3), (30, 1)]:
        clip = np.resize(signal, seconds * RATE)
        peer = partial(librosa.pyin, clip, sr=RATE, fmin=65, fmax=1100, frame_length=1024, hop_length=160, fill_na=0)
        ours, pitches = library("pyin", clip, 5)
        require_same_pitch(f"pyin, {seconds} s", pitches[:, 0], peer()[0], 0.97)
        row("pyin", f"{seconds} s", "librosa", best_seconds(peer, runs), ours)


def compare_melody(library: Library, signal: Samples) -> None:
    """Melodia runs at its defaults, every 128 samples, and is checked only loosely: it is the less accurate."""
    for seconds, runs in [(5, 3), (120, 1)]:
        clip = signal[30 * 44_100 :][: seconds * 44_100]
        peer = partial(essentia.standard.PredominantPitchMelodia(), essentia.standard.EqualLoudness()(clip))
        ours, pitches = library("melody", clip, 3)
        theirs = peer()[0]
        nearest = np.minimum(np.arange(len(pitches)) * 882 // 128, len(theirs) - 1)
        require_same_pitch(f"melody, {seconds} s", pitches[:, 0], theirs[nearest], 0.4)
        row("melody", f"{seconds} s", "Essentia's Melodia", best_seconds(peer, runs), ours)


def compare_nmf(library: Library, signal: Samples) -> None:
    for seconds, runs in [(5, 5), (120, 1)]:
        frames = np.abs(librosa.stft(signal[10 * RATE :][: seconds * RATE], n_fft=1024, hop_length=320)).T + 1e-6
        frames = np.ascontiguousarray(frames)
        model = NMF(32, init="random", solver="mu", beta_loss="kullback-leibler", max_iter=100, tol=0, random_state=0)
        ours, factors = library("nmf", frames, 3)
        models = [factors[: len(frames)] @ factors[len(frames) :].T, model.fit_transform(frames) @ model.components_]
        costs = [float(np.sum(frames * np.log(frames / (fit + 1e-12)) - frames + fit)) for fit in models]
        print(f"nmf, {seconds} s: our cost is {costs[0] / costs[1]:.3f} of theirs", file=sys.stderr)
        if not costs[0] < 1.1 * costs[1]:
            sys.exit("nmf: the results differ")
        row("nmf", f"{seconds} s", "scikit-learn", best_seconds(partial(model.fit_transform, frames), runs), ours)


def time_separation(programs: Path, song: Path, scratch: Path) -> None:
    outputs = ("--vocals", scratch / "voice.wav", "--accompaniment", scratch / "rest.wav", "--threads", "1")
    for method in ["neural", "nmf", "sinusoidal", "azimuth"]:
        ours = best_seconds(partial(run, programs / "cantus-separate", song, "--method", method, *outputs), 1)
        row(f"separate-{method}", song.name, "real time", librosa.get_duration(path=song), ours)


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
        library = partial(time_library, programs, Path(scratch))
        compare_mfcc(library, decode(songs[0]))
        compare_pyin(
            library, np.concatenate([decode(clip) for clip in sorted(folder.glob("../sung-floarea/*.opus"))[:6]])
        )
        compare_melody(library, decode(songs[4], 44_100))
        compare_nmf(library, decode(songs[0]))
        time_separation(programs, songs[0], Path(scratch))
        compare_alignment(programs, songs)
        time_hour(programs, songs, Path(scratch))


if __name__ == "__main__":
    main()
