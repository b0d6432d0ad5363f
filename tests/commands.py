"""The `verify` command, as a user meets it."""

import contextlib
import io
import json
from dataclasses import dataclass

from verify.cli.main import run


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def report(self):
        (only,) = json.loads(self.out)["reports"]
        return only

    def has(self, code, where=""):
        return any(f["code"] == code and where in f["where"] for f in self.report["findings"])


def verify(*arguments):
    """In this process, which spares each test the start-up."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = run([str(argument) for argument in arguments])
    return Ran(status, out.getvalue(), err.getvalue())
