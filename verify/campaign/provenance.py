"""What made a report. It is the author's word, and no number rests on it."""

import platform
import subprocess
from importlib.metadata import version
from pathlib import Path

from verify.core.plan import Json


def _git(folder: Path, *arguments: str) -> str | None:
    try:
        run = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=20,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return run.stdout.strip()


def provenance(folder: Path) -> dict[str, Json]:
    facts: dict[str, Json] = {
        "verified-measures": version("verified-measures"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
    }
    if commit := _git(folder, "rev-parse", "--verify", "HEAD"):
        changes = _git(folder, "status", "--porcelain", "--untracked-files=no")
        facts |= {"commit": commit, "uncommitted_changes": bool(changes)}
    return facts
