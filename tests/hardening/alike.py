"""Prints all that the checker says of the conformance suite, to be compared between machines.

python -m tests.hardening.alike [NEED...]

A case is left out unless all that it needs (lean, gymnasium) is named.
"""

import locale
import os
import sys
import tempfile
from contextlib import chdir, suppress
from pathlib import Path

from tests.hardening.conformance import suite
from tests.hardening.forge import Report
from tests.hardening.remembering import CHECKER
from verify.cli.output import print_json


def _unpacked(id):
    if "zip" in suite.cases()[id]:
        return suite.unpacked(id, Path())
    files = suite.report(id).files  # whose names are UTF-8 on disk, whatever the locale
    return Report({os.fsdecode(name.encode()): data for name, data in files.items()}).write(
        Path(id)
    )


if __name__ == "__main__":
    with suppress(locale.Error):
        locale.setlocale(locale.LC_ALL, "")  # as a program that imports the checker might
    chosen = [id for id, case in suite.cases().items() if set(case["needs"]) <= set(sys.argv)]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        print_json([(id, CHECKER.check(_unpacked(id))) for id in chosen])
