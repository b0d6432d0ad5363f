"""Stating changed claims on evidence that stays as it is."""

from pathlib import Path

from msgspec.structs import replace

from verify.campaign.stating import cited_contents, with_every_value, write_report
from verify.core import codes
from verify.core.evidence import entry_for
from verify.core.findings import Refusal
from verify.core.manifest import manifest_bytes, read_manifest
from verify.core.report import CITED, MANIFEST
from verify.core.verified import Checked
from verify.host.atomic import replacing, write_file
from verify.host.checking import Checker
from verify.host.files import report_folder
from verify.measure import Measure, staleness


def restate(measure: Measure, checker: Checker) -> Checked:
    """The report is replaced only by one that verifies."""
    out: Path = measure.report_folder
    if not (out / MANIFEST).is_file():
        raise codes.NOT_READABLE.refusal(str(out), "There is no report yet. Use `verify run`.")
    with replacing(out) as draft:
        files = report_folder(out)
        earlier = read_manifest(manifest_bytes(files))
        cited = cited_contents(measure.claims, [out / CITED, out.parent])
        # The evidence keeps its listed hashes, so that restating never seals an edit.
        listed = {name: e for name, e in earlier.files.items() if not name.startswith(CITED)}
        listed |= {name: entry_for(data) for name, data in cited.items()}
        report = replace(earlier, claims=tuple(measure.claims), files=dict(sorted(listed.items())))
        if stale := staleness(measure, report):
            raise Refusal(*stale)
        for name in files.sizes:
            if not (name.startswith(CITED) and name in earlier.files):
                write_file(draft / name, files.read(name))
        for name, data in cited.items():
            write_file(draft / name, data)
        write_report(draft, report)
        checked = checker.check(draft)
        if not checked.verified:
            raise Refusal(*checked.findings)
        write_report(draft, with_every_value(report, checked.records))
    return checker.check(out)
