"""faiss's exact search for the five nearest keys; the median of five runs."""

import json
import statistics
import sys
import timeit

import faiss
import numpy as np


def main(keys_path: str, queries_path: str) -> None:
    keys, queries = np.load(keys_path), np.load(queries_path)
    index = faiss.IndexFlatL2(keys.shape[1])
    index.add(keys)
    distances = np.sqrt(index.search(queries, 5)[0][:, 0]).tolist()
    seconds = statistics.median(timeit.repeat(lambda: index.search(queries, 5), number=1))
    print(json.dumps({"seconds": seconds, "distances": distances}))


if __name__ == "__main__":
    main(*sys.argv[1:])
