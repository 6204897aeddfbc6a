"""The Spark job, on a master and two workers on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import suppress
from pathlib import Path

import pyspark

ROOT = Path(__file__).resolve().parents[2]
UFET = os.environ["UFET_BIN"]
SPARK = Path(pyspark.__file__).parent
MODEL = ["--model", str(ROOT / "tests/fixtures/model-1"), "--precision", "f32"]
PARTITIONS = 6


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Cluster(unittest.TestCase):
    def start(self, script, *arguments, **more):
        environment = os.environ | {
            "SPARK_HOME": str(SPARK),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(self.folder / "scratch"),
            "PYSPARK_PYTHON": sys.executable,
        }
        process = subprocess.Popen(
            [SPARK / "bin" / script, *map(str, arguments)],
            env=environment | more,
            stdout=self.log,
            stderr=self.log,
            start_new_session=True,
        )
        self.addCleanup(kill, process)
        return process

    def logged(self):
        return Path(self.log.name).read_text()

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log = self.enterContext((self.folder / "log").open("a"))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.master = f"spark://127.0.0.1:{port}"
        place = ["--host", "127.0.0.1", "--webui-port", 0]
        self.start(
            "spark-class",
            "org.apache.spark.deploy.master.Master",
            *[*place, "--port", port],
            SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false",
        )
        wait_for(lambda: "ALIVE" in self.logged())
        self.workers = [
            self.start(
                "spark-class",
                "org.apache.spark.deploy.worker.Worker",
                *[*place, "--cores", 1, "--work-dir", self.folder / f"work-{number}", self.master],
                WORKER=str(number),
            )
            for number in range(2)
        ]
        wait_for(lambda: self.logged().count("Successfully registered") == 2)

    def submit(self, name, records, pause):
        """Starts the job. Each load is noted, and worker 0 pauses before it types."""
        source, wrapper = self.folder / f"{name}.jsonl", self.folder / f"{name} ufet"
        source.write_text("".join(json.dumps(record) + "\n" for record in records))
        self.loads = self.folder / f"{name}.loads"
        self.loads.touch()
        wrapper.write_text(
            f'#!/bin/sh\necho $WORKER >> "{self.loads}"\n'
            f'[ $WORKER = 0 ] && sleep {pause} || sleep 2\nexec "{UFET}" "$@"\n'
        )
        wrapper.chmod(0o755)
        self.expected = subprocess.check_output([UFET, "type", "--input", source, *MODEL])
        return self.start(
            "spark-submit",
            *["--master", self.master, "--conf", "spark.ui.enabled=false"],
            *[
                "--conf",
                "spark.scheduler.minRegisteredResourcesRatio=1",
                "--total-executor-cores",
                2,
            ],
            *[ROOT / "examples/spark/type_mentions.py", source, self.folder / name],
            *["--ufet", wrapper, "--partitions", PARTITIONS, "--", *MODEL],
        )

    def check(self, job, name):
        self.assertEqual(job.wait(300), 0, self.logged()[-4000:])
        parts = sorted((self.folder / name).glob("part-*"))
        found = [json.loads(line) for part in parts for line in part.read_bytes().splitlines()]

        def types(rows):
            return [(row["id"], [kept["label"] for kept in row["types"]]) for row in rows]

        self.assertEqual(types(found), types(map(json.loads, self.expected.splitlines())))
        return len(parts)

    def test_two_workers_give_one_process_its_types_even_if_one_is_killed(self):
        verbs = ["barked", "purred", "ran é"] * 200
        records = [{"text": f"it {verb}.", "start": 0, "end": 2} for verb in verbs]
        parts = self.check(self.submit("whole", records, pause=2), "whole")
        self.assertEqual(len(self.loads.read_text().split()), parts)

        named = [record | {"id": f"m{at}"} for at, record in enumerate(records)]
        job = self.submit("killed", named, pause=600)
        wait_for(lambda: "0" in self.loads.read_text())
        kill(self.workers[0])
        parts = self.check(job, "killed")
        self.assertGreater(len(self.loads.read_text().split()), parts)
