import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.hardening.conformance import suite


def said(**settings):
    command = [sys.executable, "-m", "tests.hardening.alike"]
    ran = subprocess.run(command, capture_output=True, env=os.environ | settings, cwd=ROOT)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)["reports"]


@pytest.fixture(scope="module")
def usual():
    reports = said(LC_ALL="C.UTF-8", TZ="UTC0", PYTHONHASHSEED="0")
    assert len(reports) > 100
    assert all(r["verdict"] == suite.cases()[r["path"]]["verdict"] for r in reports)
    return reports


@pytest.fixture
def turkish(tmp_path):
    """A decimal comma, a dotless i, and file names that are not UTF-8."""
    name = "tr_TR.ISO-8859-9"
    command = ["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / name]
    if not shutil.which("localedef") or subprocess.run(command, capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install the package `locales`")
    return {"LOCPATH": str(tmp_path), "LC_ALL": name, "PYTHONUTF8": "0"}


def test_in_ascii_on_the_far_side_of_the_date_line(usual):
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert said(**plain, TZ="LINT-14", PYTHONHASHSEED="1") == usual


def test_in_turkish_on_the_near_side(usual, turkish):
    assert said(**turkish, TZ="SST11", PYTHONHASHSEED="4242") == usual
