"""gensim reading a text file of vectors, and picking the labels' rows."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors


def main(path: str, labels: str) -> None:
    names = Path(labels).read_text().split()
    start = time.perf_counter()
    rows = KeyedVectors.load_word2vec_format(path)[names]
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "sum": float(rows.sum(dtype=np.float64))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
