"""Reading back what programs, models and people played."""

import json
import time
from pathlib import Path


def _lines(report, folder):
    files = sorted(Path(report, folder).iterdir())
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def episodes(report):
    return [line["episode"] for line in _lines(report, "episodes")]


def accounts(report):
    return _lines(report, "costs")


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
