import json
import signal
import subprocess
import sys

import pytest

from tests.commands import verify

WORLD = {"k": 2, "s": 2, "table": "00011101"}


@pytest.mark.parametrize("ending", ["finish", "Ctrl-C"])
def test_a_lab_is_served_by_hand_and_then_reported(tmp_path, ending):
    folder = tmp_path / ("a long name " * 10) / "lab"
    line = [sys.executable, "-m", "verify", "lab", folder, "--out", tmp_path / "out", "--json"]
    line += ["--lab-option", f"worlds={json.dumps([WORLD])}"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert "The lab is open" in server.stderr.readline()
            assert "./lab propose" in (folder / "TASK.md").read_text()
            subprocess.run([folder / "lab", "experiment", "w1", "0011", "3"], check=True)
            if ending == "finish":
                subprocess.run([folder / "lab", "finish"], check=True)
            else:
                server.send_signal(signal.SIGINT)
            printed, complaints = server.communicate(timeout=120)
        finally:
            server.kill()
    (report,) = json.loads(printed)["reports"]
    assert report["verdict"] == "verified", complaints
    spent = next(n for name, n in report["numbers"].items() if name.startswith("cell_updates"))
    assert (spent["value"], spent["level"]) == (12, "replayed")
    assert json.loads((tmp_path / "out/costs/0000.jsonl").read_text())["notes"]["sandbox"] == "none"
    assert str(tmp_path) not in (tmp_path / "out/report.json").read_text()
    assert subprocess.run([folder / "lab", "status"]).returncode == 3


@pytest.mark.parametrize(
    ("folder", "out", "reason"),
    [("used", "out", "not empty"), ("lab", "lab/out", "holds the seed")],
)
def test_a_folder_in_use_or_around_the_report_is_refused(tmp_path, folder, out, reason):
    (tmp_path / "used").mkdir()
    (tmp_path / "used/lab").write_text("mine")
    ran = verify("lab", tmp_path / folder, "--out", tmp_path / out)
    assert (ran.status, reason in ran.err) == (2, True)
    assert (tmp_path / "used/lab").read_text() == "mine"
