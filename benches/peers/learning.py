"""Mixtures, classifiers and Viterbi, on the MFCCs of songs."""

from functools import partial

import librosa
import numpy as np
from hmmlearn import _hmmc
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from harness import RATE, Bench, Samples, best_seconds, require, row


def cepstra(bench: Bench, shuffled: bool = True) -> tuple[Samples, Samples]:
    """Standardised frames of 39 values, and whether each is from the first half of the songs."""
    mfcc = librosa.feature.mfcc(y=bench.signal, sr=RATE, n_mfcc=13, n_mels=40, n_fft=512, hop_length=160)
    frames = np.vstack([mfcc, librosa.feature.delta(mfcc), librosa.feature.delta(mfcc, order=2)]).T
    order = np.random.default_rng(0).permutation(len(frames)) if shuffled else np.arange(len(frames))
    standard = (frames[order] - frames.mean(axis=0)) / frames.std(axis=0)
    return np.ascontiguousarray(standard, np.float32), (order < len(order) // 2).astype(np.float32)


def require_same_classes(what: str, ours: Samples, theirs: Samples) -> None:
    share = float(np.mean(ours.ravel() == theirs.ravel()))
    require(share > 0.99, f"{what}: {share:.2%} agree")


def compare_gmm(bench: Bench) -> None:
    """Both start from k-means and make 20 steps."""
    frames, _ = cepstra(bench)
    for count, runs in [(2000, 5), (100_000, 2)]:
        model = GaussianMixture(64, covariance_type="diag", max_iter=20, tol=0, reg_covar=1e-3, random_state=0)
        theirs = best_seconds(partial(model.fit, frames[:count]), runs)
        ours, scores = bench.library("gmm", runs, frames[:count])
        gap = float(scores.mean() - model.score(frames[:count]))
        require(
            gap > (-0.2 if count > 10_000 else -1),
            f"gmm, {count}: our log likelihood is {gap:+.2f} a frame from theirs",
        )
        row("gmm", f"{count} x 39, 64 components", {"scikit-learn": theirs}, ours)


def compare_knn(bench: Bench) -> None:
    frames, labels = cepstra(bench)

    def classify(examples: Samples, classes: Samples, queries: Samples) -> Samples:
        return np.asarray(KNeighborsClassifier(5, algorithm="brute").fit(examples, classes).predict(queries))

    for count, runs in [(1000, 10), (50_000, 1)]:
        inputs = frames[:count], labels[:count], frames[-count // 5 :]
        ours, classes = bench.library("knn", max(runs, 3), *inputs)
        linfa, its_classes = bench.library("knn", runs, *inputs, program="time-linfa")
        require_same_classes(f"knn, {count}, scikit-learn", classes, classify(*inputs))
        require_same_classes(f"knn, {count}, linfa", classes, its_classes)
        peers = {"scikit-learn": best_seconds(partial(classify, *inputs), max(runs, 3)), "linfa": linfa}
        row("knn", f"{count} by {count // 5}", peers, ours)


def compare_svm(bench: Bench) -> None:
    frames, labels = cepstra(bench)
    for count, runs in [(500, 10), (10_000, 1)]:
        inputs, model = (frames[:count], labels[:count], frames[-1000:]), SVC()
        ours, classes = bench.library("svm", max(runs, 3), *inputs)
        linfa, its_classes = bench.library("svm", runs, *inputs, program="time-linfa")
        peers = {"scikit-learn": best_seconds(partial(model.fit, *inputs[:2]), runs), "linfa": linfa}
        require_same_classes(f"svm, {count}, scikit-learn", classes, model.predict(inputs[2]))
        require_same_classes(f"svm, {count}, linfa", classes, its_classes)
        row("svm", f"{count} x 39", peers, ours)


def compare_viterbi(bench: Bench) -> None:
    """The search alone, in hmmlearn's compiled core, with a state for each of 64 Gaussians."""
    frames, _ = cepstra(bench, shuffled=False)
    centres = frames[:: len(frames) // 64][:64]
    scores = frames @ centres.T - 0.5 * np.sum(centres**2, axis=1)
    start, moves = np.full(64, 1 / 64), np.full((64, 64), 1 / 128) + np.eye(64) / 2
    for seconds, runs in [(3, 50), (3600, 2)]:
        own = np.resize(scores, (100 * seconds, 64))
        peer = partial(_hmmc.viterbi, start, moves, own.astype(np.float64))
        ours, states = bench.library("viterbi", runs, own, moves.astype(np.float32))
        require_same_classes(f"viterbi, {seconds} s", states, peer()[1])
        row("viterbi", f"{seconds} s, 64 states", {"hmmlearn": best_seconds(peer, runs)}, ours)
