"""What every comparison needs: the programs, the recordings, a clock and a way to report."""

import csv
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import numpy.typing as npt

Samples = npt.NDArray[np.float32]
RATE = 16_000


def best_seconds(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def row(name: str, source: str, peers: dict[str, float], ours: float) -> None:
    """Prints the fastest peer's row, and mentions the others on standard error."""
    (peer, theirs), *slower = sorted(peers.items(), key=lambda entry: entry[1])
    for other, seconds in slower:
        print(f"{name}, {source}: {other} takes {seconds:.5f} s", file=sys.stderr)
    print(f"{name}\t{source}\t{peer}\t{theirs:.5f}\t{ours:.5f}\t{theirs / ours:.2f}", flush=True)


def require(agrees: bool, finding: str) -> None:
    print(finding, file=sys.stderr)
    if not agrees:
        sys.exit("the results differ")


def require_close(what: str, ours: Samples, theirs: Samples, tolerance: float = 0.01) -> None:
    difference = float(np.abs(ours - theirs).max())
    require(difference <= tolerance, f"{what}: largest difference {difference:.4f}")


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def decode(song: Path, rate: int = RATE) -> Samples:
    raw = run("ffmpeg", "-v", "error", "-i", song, "-ac", "1", "-ar", str(rate), "-f", "s16le", "-")
    return (np.frombuffer(raw, np.int16) / 32768).astype(np.float32)


@dataclass
class Bench:
    programs: Path
    data: Path
    scratch: Path

    @cached_property
    def songs(self) -> list[Path]:
        """The English ones."""
        with (self.data / "songs/index.tsv").open(encoding="utf-8") as index:
            rows = csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE)
            return [self.data / "songs" / entry["path"] for entry in rows if entry["language"] == "en"]

    @cached_property
    def signal(self) -> Samples:
        """Half an hour of them, in mono at 16 kHz."""
        return np.concatenate([decode(song) for song in self.songs])

    def library(
        self, task: str, runs: int, *inputs: Samples | Path, program: str = "time-library"
    ) -> tuple[float, Samples]:
        """A Rust library's best time for a task, and its result."""
        paths = [item if isinstance(item, Path) else self.scratch / f"{place}.npy" for place, item in enumerate(inputs)]
        for path, item in zip(paths, inputs, strict=True):
            if not isinstance(item, Path):
                np.save(path, np.ascontiguousarray(np.atleast_2d(item), np.float32))
        seconds = float(run(self.programs / program, task, str(runs), self.scratch / "out.npy", *paths))
        return seconds, np.load(self.scratch / "out.npy")

    def command(self, name: str, *arguments: str | Path, runs: int = 1, threads: int = 1) -> float:
        """A command's best time, with loading and decoding."""
        return best_seconds(lambda: run(self.programs / f"cantus-{name}", *arguments, "--threads", str(threads)), runs)
