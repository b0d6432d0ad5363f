import hashlib
import io
import json
import re
import shutil
import zipfile

import pytest

from tests.protocol.sites import ID, ok, refused

SEALED = """\
plan:
  lab: dragon.v1
  arms: {old: none, new: SBR}
  seeds: {from: 0, count: 6}
  sealed: {commitment: "HASH", scores: [won, contacts]}
claims:
  gain: {sign_flip: won, arms: [new, old]}
"""


@pytest.fixture
def secret(site, tmp_path):
    (tmp_path / "hidden.json").write_text('{"budget": 937}')
    commitment = ok(
        "secret", tmp_path / "secret", "--seeds", 6, "--options", tmp_path / "hidden.json"
    ).out
    site.write(SEALED.replace("HASH", commitment.strip()))
    ok("run", ID, "--secret", tmp_path / "secret")
    return tmp_path / "secret"


def gain(*arguments):
    report = ok(*arguments, "--json").report
    number = report["numbers"]["gain.mean"]
    return number["exact"], number["level"], report["protocol"]["sealed"]["main"], report["sha256"]


def test_scores_alone_then_the_holder_then_everyone(site, secret):
    value, level, state, identity = gain(site.data())
    assert (level, state) == ("recomputed", "closed")
    assert gain(site.data(), "--secret", secret) == (value, "rerun", "opened", identity)
    ok("reveal", site.data(), "--secret", secret)
    assert gain(site.data()) == (value, "rerun", "opened", identity)
    assert "Revealed" in site.page()


def everything_under(folder):
    for path in folder.rglob("*"):
        if path.is_file():
            yield path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
                yield from map(archive.read, archive.namelist())


def test_nothing_of_the_secret_is_in_the_project_the_site_or_its_downloads(site, secret):
    assert "Sealed" in site.page()
    hidden = json.loads((secret / "secret.json").read_text())
    played = b"".join(path.read_bytes() for path in secret.rglob("*.jsonl"))
    needles = [str(x).encode() for x in (hidden["salt"], *hidden["seeds"])]
    needles += re.findall(rb'"actions":"(\w{16,})"', played)
    assert len(needles) > 10

    def leaks():
        return {
            needle for data in everything_under(site.root) for needle in needles if needle in data
        }

    assert not leaks()
    assert b"937" not in re.sub(
        rb'"[0-9a-f.-]{8,}"', b"", (site.data() / "report.json").read_bytes()
    )
    ok("reveal", site.data(), "--secret", secret)
    assert leaks() == set(needles)


def test_a_wrong_reveal(site, secret, tmp_path):
    ok("secret", tmp_path / "other", "--seeds", 6)
    refused(
        "wrong-secret",
        "commits to",
        "reveal",
        site.data(),
        "--secret",
        tmp_path / "other",
        status=2,
    )
    refused("wrong-secret", "is sealed", "run", ID, status=2)
    refused("wrong-secret", "given is not", "run", ID, "--secret", tmp_path / "other", status=2)
    refused("not-readable", "new or empty", "secret", secret, "--seeds", 6, status=2)
    ok("reveal", site.data(), "--secret", secret)
    (revealed,) = site.data().rglob("secret.json")
    next(revealed.parent.rglob("0001.jsonl")).unlink()
    refused("file-missing", "0001.jsonl", site.data())
    shutil.copy(tmp_path / "other" / "secret.json", revealed)
    refused("wrong-reveal", "not the secret behind", site.data())


def test_inflated_scores_pass_only_until_the_secret_is_there(site, secret):
    scores = site.data() / "sources" / "main" / "scores.jsonl"
    honest = next(secret.glob("main-*"))
    scores.write_text(re.sub(r'"contacts":\d', '"contacts":9', scores.read_text(), count=1))
    ok("seal", site.data())
    ok(site.data())
    honest.rename(secret / f"main-{hashlib.sha256(scores.read_bytes()).hexdigest()[:16]}")
    refused(
        "wrong-reveal", "scores.jsonl:1: 'contacts' is given as 9", site.data(), "--secret", secret
    )


@pytest.mark.parametrize(
    ("change", "code", "reason", "status"),
    [
        (lambda lines: lines[1:], "episode-missing", "11 lines for 12", 1),
        (lambda lines: lines[::-1], "episode-unplanned", "belongs on this line", 1),
        (lambda lines: [x.replace("contacts", "seed") for x in lines], "malformed", "exactly", 2),
    ],
)
def test_sealed_scores_still_follow_the_plan(site, secret, change, code, reason, status):
    scores = site.data() / "sources" / "main" / "scores.jsonl"
    scores.write_text("".join(change(scores.read_text().splitlines(keepends=True))))
    ok("seal", site.data())
    refused(code, reason, site.data(), status=status)


def test_a_sealed_plan_is_reviewed_before_and_after_it_runs(site, secret):
    site.forge(
        lambda t: t["plan"]["studies"][0]["options"]["study"]["arms"][0].update(agent="old.v1")
    )
    refused("unknown-id", "old.v1", site.data(), status=3)
    path = site.root / "measures" / ID / "measure.yml"
    text = path.read_text()
    for old, new, code, reason, status in [
        ("count: 6", "count: 5", "wrong-reveal", "6 seeds; the plan, 5", 1),
        ("from: 0", "from: 1", "invalid-plan", "from 0", 2),
        ("contacts]", "contact]", "invalid-plan", "Did you mean 'contacts'", 2),
    ]:
        path.write_text(text.replace(old, new))
        refused(code, reason, "run", ID, "--secret", secret, status=status)
