"""Findings as GitHub Actions workflow commands, which show on the lines of a pull request."""

import os
import re
from pathlib import Path

from verify.core.findings import Finding, Verdict

_PLACE = re.compile(r"(?P<file>[^#]*?)(:(?P<line>[0-9]+)(:(?P<col>[0-9]+))?)?([# ].*)?", re.DOTALL)


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def annotation(finding: Finding, folder: str) -> str:
    properties = {"title": finding.code}
    if (place := _PLACE.fullmatch(finding.where)) and place["file"]:
        candidates = (Path(folder, place["file"]), Path(place["file"]))
        if file := next((path for path in candidates if os.path.isfile(path)), None):
            root = os.environ.get("GITHUB_WORKSPACE", ".")
            properties["file"] = Path(os.path.relpath(file, root)).as_posix()
            properties |= {key: place[key] for key in ("line", "col") if place[key]}
    kind = "notice" if finding.verdict is Verdict.VERIFIED else "error"
    listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
    message = f"{finding.where}: {finding.message}" if finding.where else finding.message
    return f"::{kind} {listed}::{_data(message)}"
