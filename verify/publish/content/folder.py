"""A site's folder. The rest of a build reads through it, by places relative to its root."""

import datetime
import os
import re
from dataclasses import dataclass
from pathlib import Path

from verify.checker.find_report import file_hash
from verify.checker.trust import Trust
from verify.core import codes
from verify.core.findings import Refusal
from verify.core.format.report import MANIFEST
from verify.measure import Measure, find_measures, ids, load_measure
from verify.measure.ledger import Ledger
from verify.publish.i18n.templating import Templates, Tree, shipped
from verify.publish.markup.versions import site_templates
from verify.system.files import require_file, system_errors, visible_files
from verify.system.git import committed_before

CONFIG, SOURCES = "mkdocs.yml", "site_src"
_INPUTS = ("measures", "data", "templates", SOURCES)
_IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg")


@dataclass(frozen=True)
class SiteFolder:
    root: Path
    host: Path | None = None  # the docs_dir of an existing site that the measures join

    @property
    def inputs(self) -> list[Path]:
        """The folders that a build reads, and must never write in."""
        return [*(self.root.resolve() / name for name in _INPUTS), *filter(None, [self.host])]

    def is_ours(self, place: str) -> bool:
        """Whether a file is a measure's or a report's, which only a build may publish."""
        found = re.match(f"(?:measures|data)/({ids.PATTERN})/", place)
        return bool(found and (self.root / "measures" / found[1]).is_dir())

    def _is_report(self, name: str) -> bool:
        """A host's project may have data of its own."""
        is_named = re.fullmatch(ids.PATTERN, name)
        return not self.host or bool(is_named and (self.root / "data" / name / MANIFEST).exists())

    def reports(self) -> list[str]:
        return list(filter(self._is_report, self.folders("data")))

    def sources(self) -> Tree:
        return {} if self.host == (self.root / SOURCES).resolve() else self.files(SOURCES)

    def overrides(self) -> Tree:
        """The site's templates/. A host's project may have others there, which are not ours."""
        if not self.host:
            return self.files("templates")
        found = {name: self.read(f"templates/{name}") for name in shipped()}
        words = {f"strings/{name}": data for name, data in self.files("templates/strings").items()}
        return words | {name: data for name, data in found.items() if data is not None}

    def relative(self, where: str) -> str:
        return where.removeprefix(f"{self.root.resolve()}{os.sep}")

    def read(self, place: str) -> bytes | None:
        return self._bytes(path) if os.path.lexists(path := self.root / place) else None

    def _bytes(self, path: Path) -> bytes:
        require_file(path)
        with system_errors(path):
            return path.read_bytes()

    def files(self, place: str) -> Tree:
        """Everything in a folder but hidden files."""
        found = visible_files(self.root / place) if os.path.lexists(self.root / place) else {}
        return {name: self._bytes(path) for name, path in found.items()}

    def folders(self, place: str) -> list[str]:
        """A link that leads nowhere may have been a folder."""
        paths = (self.root / place).glob("[!.]*")
        return sorted(path.name for path in paths if path.is_dir() or not path.exists())

    def templates(self) -> Templates:
        return site_templates(self.overrides())

    def trust(self) -> Trust:
        return Trust.of_site(self.root)

    def ledger(self) -> Ledger:
        return Ledger(self.root)

    def measures(self) -> dict[str, Measure | Refusal]:
        """Each folder under measures/: its measure, or why that cannot be loaded."""
        message = "This is not a dated folder with a measure.yml. Mend it, or move it out."
        loaded: dict[str, Measure | Refusal] = {
            name: codes.NOT_READABLE.refusal("", message) for name in self.folders("measures")
        }
        for path in find_measures(self.root):
            try:
                loaded[path.name] = load_measure(path)
            except Refusal as refusal:
                loaded[path.name] = refusal
        return loaded

    def images(self, measure: str) -> Tree:
        paths = sorted((self.root / "measures" / measure).glob("[!.]*"))
        return {p.name: self._bytes(p) for p in paths if p.suffix.lower() in _IMAGES}

    def report_hash(self, measure: str) -> str | None:
        return file_hash(self.root / "data" / measure / MANIFEST)

    def committed_before(self, first: str, then: str) -> datetime.datetime | None:
        time = committed_before(self.root, first, then)
        return datetime.datetime.fromisoformat(time) if time else None
