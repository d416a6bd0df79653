"""Decoding, features, pitch and NMF."""

from functools import partial
from pathlib import Path

import essentia.standard
import kaldi_native_fbank as knf
import librosa
import numpy as np
import torch
import torchaudio
from sklearn.decomposition import NMF

from harness import RATE, Bench, Samples, best_seconds, decode, require, require_close, row, run


def compare_decode(bench: Bench) -> None:
    """Each hands over the samples: ffmpeg as a command through a pipe, and the others within their programs."""
    song, clip = next(song for song in bench.songs if song.suffix == ".mp3"), bench.scratch / "clip.mp3"
    for seconds, runs in [(3, 20), (3600, 2)]:
        run(
            "ffmpeg",
            "-v",
            "error",
            "-y",
            "-stream_loop",
            "-1",
            "-i",
            song,
            "-t",
            str(seconds),
            "-c:a",
            "copy",
            "-vn",
            clip,
        )
        ffmpeg = partial(
            run, "ffmpeg", "-v", "error", "-threads", "1", "-i", clip, "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"
        )
        ours, samples = bench.library("decode", runs, clip)
        likeness = np.corrcoef(samples[0, : 2 * RATE], decode(clip)[: 2 * RATE])[0, 1]
        require(likeness > 0.99, f"decode, {seconds} s: correlation with ffmpeg {likeness:.4f}")
        peers = {"ffmpeg": ffmpeg, "librosa": partial(librosa.load, clip, sr=RATE)}
        row("decode", f"{seconds} s", {name: best_seconds(peer, runs) for name, peer in peers.items()}, ours)


def kaldi_stream(signal: Samples, bands: int = 23) -> knf.OnlineMfcc:
    options = knf.MfccOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = bands
    stream = knf.OnlineMfcc(options)
    stream.accept_waveform(RATE, signal * 32768)
    stream.input_finished()
    return stream


def check_presets(bench: Bench, song: Path) -> None:
    """Kaldi is compared at 16 kHz. At a song's own rate its top bands hold little but rounding noise."""

    def ours(audio: Path, *options: str) -> Samples:
        bench.command("features", audio, *options, "-o", bench.scratch / "out.npy")
        return np.asarray(np.load(bench.scratch / "out.npy"))

    signal = ours(song, "--kind", "samples").mean(axis=1)
    theirs = librosa.feature.mfcc(y=signal, sr=librosa.get_samplerate(song)).T
    require_close(f"librosa, {song.name}", ours(song, "--preset", "librosa"), theirs)
    wav = bench.scratch / "speech-rate.wav"
    run("ffmpeg", "-v", "error", "-y", "-i", song, "-ac", "1", "-ar", str(RATE), wav)
    stream = kaldi_stream(decode(wav))
    theirs = np.array([stream.get_frame(frame) for frame in range(stream.num_frames_ready)], np.float32)
    require_close(f"kaldi, {song.name}", ours(wav, "--preset", "kaldi"), theirs)


def librosa_mfcc(signal: Samples) -> Samples:
    return np.asarray(librosa.feature.mfcc(y=signal, sr=RATE, n_mfcc=13, n_mels=40, n_fft=512, hop_length=160).T)


def compare_mfcc(bench: Bench) -> None:
    """Ours and torchaudio are planned before the clock starts. Kaldi is checked against our preset."""
    for song in {song.suffix: song for song in bench.songs}.values():
        check_presets(bench, song)
    torch.set_num_threads(1)
    mel = {
        "n_fft": 512,
        "hop_length": 160,
        "n_mels": 40,
        "mel_scale": "slaney",
        "norm": "slaney",
        "pad_mode": "constant",
    }
    planned = torchaudio.transforms.MFCC(RATE, 13, melkwargs=mel)
    for seconds, runs in [(3, 200), (3600, 2)]:
        clip = np.resize(bench.signal[10 * RATE :], seconds * RATE)
        ours, frames = bench.library("mfcc", runs, clip)
        require_close(f"mfcc, {seconds} s, librosa", frames, librosa_mfcc(clip))
        require_close(f"mfcc, {seconds} s, torchaudio", frames, planned(torch.from_numpy(clip)).numpy().T, 0.05)
        peers = {
            "librosa": partial(librosa_mfcc, clip),
            "torchaudio": partial(planned, torch.from_numpy(clip)),
            "kaldi-native-fbank": partial(kaldi_stream, clip, 40),
        }
        row("mfcc", f"{seconds} s", {name: best_seconds(peer, runs) for name, peer in peers.items()}, ours)


def require_same_pitch(what: str, ours: Samples, theirs: Samples, least: float) -> None:
    voiced = (ours > 0) & (theirs > 0)
    share = float(np.mean(np.abs(np.log2(ours[voiced] / theirs[voiced])) < 1 / 24))
    require(share >= least, f"{what}: {share:.1%} of the {voiced.sum()} frames that both call voiced agree")


def compare_pyin(bench: Bench) -> None:
    signal = np.concatenate([decode(clip) for clip in sorted(bench.data.glob("sung-floarea/*.opus"))[:6]])
    for seconds, runs in [(3, 3), (60, 1)]:
        clip = np.resize(signal, seconds * RATE)
        peer = partial(librosa.pyin, clip, sr=RATE, fmin=65, fmax=1100, frame_length=1024, hop_length=160, fill_na=0)
        ours, pitches = bench.library("pyin", 5, clip)
        require_same_pitch(f"pyin, {seconds} s", pitches[:, 0], peer()[0], 0.97)
        row("pyin", f"{seconds} s", {"librosa": best_seconds(peer, runs)}, ours)


def compare_melody(bench: Bench) -> None:
    """Melodia runs at its defaults, every 128 samples, and is checked only loosely: it is the less accurate."""
    signal = decode(bench.songs[4], 44_100)
    for seconds, runs in [(5, 3), (120, 1)]:
        clip = signal[30 * 44_100 :][: seconds * 44_100]
        peer = partial(essentia.standard.PredominantPitchMelodia(), essentia.standard.EqualLoudness()(clip))
        ours, pitches = bench.library("melody", 3, clip)
        theirs = peer()[0]
        nearest = np.minimum(np.arange(len(pitches)) * 882 // 128, len(theirs) - 1)
        require_same_pitch(f"melody, {seconds} s", pitches[:, 0], theirs[nearest], 0.4)
        row("melody", f"{seconds} s", {"Essentia's Melodia": best_seconds(peer, runs)}, ours)


def divergence(frames: Samples, fit: Samples) -> float:
    return float(np.sum(frames * np.log(frames / (fit + 1e-12)) - frames + fit))


def compare_nmf(bench: Bench) -> None:
    """The time to reach the cost of scikit-learn's 100 updates, and then the time for as many updates."""
    for seconds, runs in [(5, 10), (120, 2)]:
        spectra = librosa.stft(bench.signal[10 * RATE :][: seconds * RATE], n_fft=1024, hop_length=320)
        frames = np.ascontiguousarray(np.abs(spectra).T + 1e-6)
        model = NMF(32, init="random", solver="mu", beta_loss="kullback-leibler", max_iter=100, tol=0, random_state=0)
        theirs = best_seconds(partial(model.fit_transform, frames), runs)
        their_cost = divergence(frames, model.fit_transform(frames) @ model.components_)
        for name in ["nmf", "nmf-100-updates"]:
            ours, factors = bench.library(name, runs, frames)
            share = divergence(frames, factors[: len(frames)] @ factors[len(frames) :].T) / their_cost
            require(share <= 1, f"{name}, {seconds} s: our cost is {share:.3f} of theirs")
            row(name, f"{seconds} s", {"scikit-learn": theirs}, ours)
