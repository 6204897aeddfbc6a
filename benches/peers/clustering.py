"""scikit-learn's affinity propagation, in float32, with the similarities computed once."""

import json
import resource
import sys
import time
import warnings

import numpy as np
from sklearn.cluster import affinity_propagation
from sklearn.metrics import euclidean_distances


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1.024e-3


def main(path: str, mode: str) -> None:
    warnings.simplefilter("ignore")
    started = peak_megabytes()
    vectors = np.load(path)
    start = time.perf_counter()
    if mode == "median":
        similarities = -euclidean_distances(vectors, squared=True)
        preferences = [float(np.median(similarities))]
    else:
        similarities = vectors @ vectors.T
        preferences = [0.5, 0.6, 0.7, 0.8, 0.9]
    net = []
    for preference in preferences:
        # In place: it overwrites only the diagonal, and adds noise in the last bit.
        centres, labels = affinity_propagation(
            similarities, preference=preference, random_state=0, copy=False
        )
        chosen = similarities[np.arange(len(labels)), np.asarray(centres)[labels]]
        net.append(float(chosen.sum(dtype=np.float64)))
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "megabytes": peak_megabytes() - started, "net": net}))


if __name__ == "__main__":
    main(*sys.argv[1:])
