"""Times Cantus and its peers on the same real input, one thread each, and checks that they agree.

Prints tab-separated rows: name, input, the fastest peer, its seconds, our seconds, ratio.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import learning
import pipelines
import sound
import text
from harness import Bench

ROWS = {
    "decode": sound.compare_decode,
    "mfcc": sound.compare_mfcc,
    "pyin": sound.compare_pyin,
    "melody": sound.compare_melody,
    "nmf": sound.compare_nmf,
    "gmm": learning.compare_gmm,
    "knn": learning.compare_knn,
    "svm": learning.compare_svm,
    "viterbi": learning.compare_viterbi,
    "lm_query": text.compare_query,
    "lm_estimate": text.compare_estimate,
    "align": pipelines.compare_alignment,
    "hour": pipelines.time_hour,
    "analyse": pipelines.time_analysis,
    "commands": pipelines.time_commands,
    "search": text.time_search,
}


def main() -> None:
    programs, data, *names = sys.argv[1:]
    if not set(names) <= set(ROWS):
        sys.exit(f"the rows are {', '.join(ROWS)}")
    # The fits stop at a fixed number of steps on purpose.
    warnings.filterwarnings("ignore", module="sklearn")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(programs), Path(data), Path(scratch))
        for name in names or ROWS:
            ROWS[name](bench)


if __name__ == "__main__":
    main()
