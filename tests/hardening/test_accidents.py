"""A kill, a full disk or a second command loses nothing, and leaves nothing half written."""

import itertools
import os
import resource
import shutil
import signal
import sys

import pytest

from tests.commands import verify
from tests.hardening.conformance import suite
from tests.hardening.conformance.spoiling import SHARD
from tests.hardening.forge import MANIFEST
from tests.publish.sites import make_site, write_pages

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
_WRITES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.link", "os.truncate"}


class Child:
    """The command in a process of its own. A fork spares each one the start-up."""

    def __init__(self, arguments, prepare=lambda: None):
        self._said, end = os.pipe()
        self._id = os.fork()
        if self._id == 0:
            status = 99
            try:
                prepare()
                ran = verify(*arguments)
                os.write(end, ran.text.encode())
                status = ran.status
            finally:
                os._exit(status)
        os.close(end)

    def end(self):
        with open(self._said) as pipe:
            text = pipe.read()
        return os.waitstatus_to_exitcode(os.waitpid(self._id, 0)[1]), text


def killed_at(step, folder):
    """SIGKILL, just before the process makes its change number `step` under a folder."""
    steps = itertools.count()

    def watch(event, arguments):
        is_write = event in _WRITES or (event == "open" and arguments[2] & os.O_ACCMODE)
        path = str(arguments[0]) if is_write else "/"
        # rmtree names its files from an open folder.
        if (path.startswith(str(folder)) or path[0] != "/") and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    return lambda: sys.addaudithook(watch)


def disk_full_at(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


class Job:
    """A command that turns the folder `out` from `before` into `after`."""

    def __init__(self, out, *arguments):
        self.out, self.arguments, self.before = out, arguments, contents(out)
        assert verify(*arguments).status == 0
        self.after = contents(out)
        assert self.after != self.before

    def start(self, accident=lambda: None):
        shutil.rmtree(self.out)
        suite.Report(self.before).write(self.out)
        return Child(self.arguments, accident)

    def assert_whole(self):
        assert contents(self.out) in (self.before, self.after)

    def assert_finishes(self):
        assert verify(*self.arguments).status == 0
        assert contents(self.out) == self.after
        assert not list(self.out.parent.glob(f".{self.out.name}.*"))


class Sealing(Job):
    def assert_whole(self):
        """Sealing goes file by file."""
        now = contents(self.out)
        assert self.before.keys() <= now.keys()
        assert all(data in (self.before.get(n), self.after[n]) for n, data in now.items())


def running(folder):
    command = ("run", "dragon", "--agent", "SBR", "--out", folder / "out", "--episodes")
    assert verify(*command, 2).status == 0
    return Job(folder / "out", *command, 3)


def sealing(folder):
    made = suite.report("dragon")
    for name in (SHARD, "episodes/0001.jsonl"):
        made = made.swap(b'"sha256":"', b'"sha256":"0', name)
    return Sealing(made.edit("files", {}).write(folder / "out"), "seal", folder / "out")


def building(folder, *options):
    assert verify("build", make_site(folder), *options).status == 0
    write_pages(folder, "And more.")
    return Job(folder / "site", "build", folder, *options)


def staging(folder):
    return building(folder, "--markdown")


@pytest.mark.parametrize(("make", "stride"), [(running, 1), (sealing, 1), (staging, 97)])
def test_a_full_disk_then_a_kill_at_any_step(make, stride, tmp_path):
    job, seen = make(tmp_path), set()
    for size in (300, len(job.after.get(MANIFEST, bytes(9999))) - 1):
        status, text = job.start(disk_full_at(size)).end()
        assert status == 2, text
        assert "Free some space" in text
        job.assert_whole()
    for step in itertools.count(0, stride):
        status, text = job.start(killed_at(step, job.out.parent)).end()
        if status != -signal.SIGKILL:
            break
        job.assert_whole()
        seen.add(contents(job.out) == job.before)
        if stride == 1:  # builds are slow, so the next one starts on what this one left
            job.assert_finishes()
    assert status == 0, text
    assert contents(job.out) == job.after
    assert len(seen) == 2 or (stride > 1 and seen), "kills fall on both sides of the change"


def test_builds_at_once_and_one_killed_never_show_half_a_site(tmp_path):
    job = building(tmp_path)
    builds = [job.start(killed_at(40, tmp_path)), Child(job.arguments), Child(job.arguments)]
    statuses = []
    for build in builds:
        statuses.append(build.end()[0])
        assert (job.out / "fr" / "index.html").exists()
    assert statuses == [-signal.SIGKILL, 0, 0]
    assert contents(job.out) == job.after
    assert Child(job.arguments).end()[0] == 0  # the killed one may have had the last turn
    assert not list(tmp_path.glob(".site.*"))
