"""Types mentions on a Spark cluster, with one `ufet type` process for each partition.

    spark-submit type_mentions.py mentions.jsonl typed --partitions 64 -- --model /models/mine

The input is JSON Lines in any of ufet's layouts, in which all records or none have ids. The
output is a new folder whose parts, in order, hold what one `ufet type` would have written.
"""

import argparse
import json
import subprocess
from collections.abc import Iterable
from functools import partial

from pyspark import SparkContext, StorageLevel


def pipe(command: list[str], lines: Iterable[str]) -> list[str]:
    """As `RDD.pipe`, which would hide the worker's PATH and HF_HOME from the command."""
    mentions = "\n".join(lines).encode()
    # A process that fails or is killed fails its task, which Spark then runs again.
    run = subprocess.run(command, input=mentions, capture_output=True, check=False)
    if run.returncode != 0:
        raise RuntimeError(f"ufet failed on a partition ({run.returncode}): {run.stderr.decode()}")
    return [line.decode() for line in run.stdout.splitlines()]


def has_id(line: str) -> bool:
    record = json.loads(line.removeprefix("\ufeff"))
    return "mentions" not in record and any(record.get(k) is not None for k in ("id", "annot_id"))


def renumbered(row: tuple[str, int]) -> str:
    line, position = row
    typed = json.loads(line) | {"id": str(position)}
    return json.dumps(typed, ensure_ascii=False, separators=(",", ":"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("input", help="a file, a folder or a pattern")
    parser.add_argument("output", help="a folder that is not there yet")
    parser.add_argument("flags", nargs="*", help="after --, further flags for `ufet type`")
    parser.add_argument("--ufet", default="ufet", help="the binary's path on the workers")
    parser.add_argument("--partitions", type=int, help="the least number of partitions")
    arguments = parser.parse_intermixed_args()

    with SparkContext(appName="ufet type") as spark:
        threads = spark.getConf().get("spark.task.cpus", "1")
        command = [arguments.ufet, "type", "--input", "-", "--quiet", "--threads", threads]
        lines = spark.textFile(arguments.input, arguments.partitions).filter(str.strip)
        typed = lines.mapPartitions(partial(pipe, command + arguments.flags))
        if not all(map(has_id, lines.take(1))):
            # Each process counts from 0. Counting the rows must not type them a second time.
            typed = typed.persist(StorageLevel.DISK_ONLY).zipWithIndex().map(renumbered)
        typed.saveAsTextFile(arguments.output)


if __name__ == "__main__":
    main()
