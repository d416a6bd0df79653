"""Language models and the search."""

import json
import os
import re
import subprocess
import tarfile
from functools import partial
from pathlib import Path

import kenlm
import numpy as np

from harness import Bench, best_seconds, require, row, run


def corpus(bench: Bench, words: int, seed: int = 0) -> list[str]:
    """Lines of the song books. Past their two million words they repeat, with one word in five replaced."""
    with tarfile.open(bench.data / "text/public-domain-lyrics.tar.xz") as archive:
        files = [archive.extractfile(member) for member in archive if member.isfile()]
        text = "\n".join(file.read().decode("latin-1") for file in files if file).lower()
    lines = [found for line in text.splitlines() if (found := re.findall("[a-z']+", line))]
    tokens = np.array([token for line in lines for token in [*line[:-1], line[-1] + "\n"]], object)
    random, repeated = np.random.default_rng(seed), np.resize(tokens, words)
    replaced = (random.random(words) < 0.2) & ((np.arange(words) >= len(tokens)) | (seed > 0))
    repeated[replaced] = random.choice(tokens, int(replaced.sum()))
    # New words keep turning up in real text, and IRSTLM's discounts need them.
    for place in random.choice(np.flatnonzero(replaced), int(replaced.sum()) // 100):
        repeated[place] = f"x{repeated[place]}"
    return [line.strip() for line in " ".join(repeated).splitlines()]


def write(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def load(arpa: Path) -> kenlm.Model:
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(arpa), config)


def require_same_perplexity(bench: Bench, what: str, arpa: Path, lines: list[str]) -> None:
    test, model = write(bench.scratch / "test.txt", lines), load(arpa)
    ours = json.loads(run(bench.programs / "cantus-lm", "perplexity", arpa, test, "--format", "json"))["perplexity"]
    theirs = 10 ** (-sum(map(model.score, lines)) / sum(len(line.split()) + 1 for line in lines))
    require(abs(ours / theirs - 1) < 1e-4, f"{what}: perplexity {ours:.3f}, by KenLM {theirs:.3f}")


def compare_query(bench: Bench) -> None:
    """The text is in lines of about 700 words, so that Python's calls do not count against KenLM."""
    arpa, lines = bench.scratch / "model.arpa", corpus(bench, 1_000_000, seed=1)
    text = write(bench.scratch / "text.txt", corpus(bench, 20_000))
    for order in range(1, 6):
        for smoothing in ["kneser-ney", "witten-bell", "katz"]:
            bench.command("lm", "train", text, "--order", str(order), "--smoothing", smoothing, "-o", arpa)
            require_same_perplexity(bench, f"{smoothing}, order {order}", arpa, lines[:5000])
    joined = [" ".join(lines[first : first + 100]) for first in range(0, len(lines), 100)]
    for words, order in [(50_000, 3), (2_000_000, 5)]:
        bench.command("lm", "train", write(text, corpus(bench, words)), "--order", str(order), "-o", arpa)
        ours, scores = bench.library("lm_query", 3, arpa, write(text, joined))
        model = load(arpa)
        gap = float(np.abs(scores.ravel() / np.array([model.score(line) for line in joined]) - 1).max())
        require(gap < 1e-4, f"lm_query: scores differ by a share of {gap:.1e}")
        theirs = best_seconds(lambda model=model: list(map(model.score, joined)), 3)  # type: ignore[misc]
        row("lm_query", f"1000000 words, order {order} from {words}", {"KenLM": theirs}, ours)


def compare_estimate(bench: Bench) -> None:
    """Both write an unpruned, modified Kneser-Ney trigram model as an ARPA file."""
    arpa, test = bench.scratch / "model.arpa", corpus(bench, 20_000, seed=1)
    for words, runs in [(50_000, 3), (20_000_000, 1)]:
        lines = corpus(bench, words)
        marked = write(bench.scratch / "marked.txt", [f"<s> {line} </s>" for line in lines])
        command = [os.environ["IRSTLM_TLM"], f"-tr={marked}", "-n=3", "-lm=ikn", "-ps=no", f"-o={arpa}"]
        theirs = best_seconds(partial(subprocess.run, command, check=True, capture_output=True), runs)
        if words < 100_000:
            require_same_perplexity(bench, "IRSTLM's file", arpa, test)
        sizes = [int(re.findall(r"ngram +3= *(\d+)", arpa.open().read(200))[0])]
        ours = bench.command("lm", "train", marked, "--order", "3", "-o", arpa, runs=runs)
        sizes.append(int(re.findall(r"ngram 3=(\d+)", arpa.open().read(200))[0]))
        require(abs(sizes[0] / sizes[1] - 1) < 0.05, f"lm_estimate, {words}: {sizes} trigrams")
        row("lm_estimate", f"{words} words", {"IRSTLM": theirs}, ours)


def time_search(bench: Bench) -> None:
    """A 20 s query, against made-up lyrics of 200 words and its own."""
    lines, song, query = corpus(bench, 20_000_000), bench.songs[4], bench.scratch / "query.wav"
    folder, index, step = bench.scratch / "lyrics", bench.scratch / "lyrics.index", len(lines) // 100_000
    folder.mkdir()
    for number in range(100_000):
        write(folder / f"{number}.txt", lines[number * step : (number + 1) * step])
    (folder / "right.txt").write_text(song.with_suffix(".txt").read_text())
    run("ffmpeg", "-v", "error", "-ss", "30", "-t", "20", "-i", song, query)
    one, two = (bench.command("search", "index", folder, "-o", index, threads=threads) for threads in (1, 2))
    row("search-index-2-threads", "100001 lyrics", {"one thread": one}, two)
    best = run(bench.programs / "cantus-search", "query", index, query).decode().partition("\t")[0]
    require(best.endswith("right.txt"), f"search: found {best} in an index of {index.stat().st_size >> 20} MB")
    row("search", "20 s among 100001 lyrics", {"one second": 1}, bench.command("search", "query", index, query, runs=3))
