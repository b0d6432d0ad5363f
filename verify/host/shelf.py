"""Finding a report by its identity, among the folders of data/."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from verify.core.report import MANIFEST
from verify.host.files import system_errors


def file_hash(path: Path) -> str | None:
    with system_errors(path):
        return sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def find_report(identity: str, shelves: Iterable[Path]) -> Path | None:
    manifests = (path for shelf in shelves for path in sorted(shelf.glob(f"[!.]*/{MANIFEST}")))
    return next((path.parent for path in manifests if file_hash(path) == identity), None)
