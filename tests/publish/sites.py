"""A small site of one measure, over a table, with every kind of chart."""

from verify.cli.main import run

ID = "2026-01-02-trial"
HOSTILE = "<img src=x onerror=alert()>*{{a}}*"
MEASURE = """\
plan:
  table: rows.csv
claims:
  wins: {rate: won, by: arm}
  cost: {mean: cost, by: arm}
  lift: {sign_flip: cost, arms: [new, old]}
  chance: {sign_flip_null: cost, arms: [new, old]}
"""
PAGE = """\
---
title: TITLE
summary: The new one wins {{ wins.new.rate }}.
labels: {new: New, old: Old}
---

{{ chart(wins, sort="-rate") }}

## Results

A gain of {{ lift.mean }} ({{ lift | interval }} ; {{ lift.p | p }}). EXTRA

{{ table(wins, columns=["k", "rate", "interval", column("mean", of=cost)]) }}

{{ chart(lift, kind="differences") }}

{{ chart(chance, kind="null", observed=lift.mean) }}

{{ chart(wins, kind="xy", x=column("mean", of=cost)) }}

{{ chart(wins, kind="lines") }}

## Caveats {#limits}

Made up for a test.
"""


def write_pages(root, en="", fr=None):
    for code, extra in (("en", en), ("fr", en if fr is None else fr)):
        text = PAGE.replace("TITLE", f"A <b>trial</b> & {code}").replace("EXTRA", extra)
        (root / "measures" / ID / f"{code}.md").write_text(text, "utf-8")


def make_site(root):
    folder = root / "measures" / ID
    folder.mkdir(parents=True)
    rows = [
        f"{arm},u{unit},{int(unit < wins)},{unit * wins % 7 + wins}"
        for arm, wins in (("new", 6), ("old", 3), (HOSTILE, 1))
        for unit in range(8)
    ]
    (folder / "rows.csv").write_text("\n".join(["arm,unit,won,cost", *rows, ""]))
    (folder / "measure.yml").write_text(MEASURE)
    (root / "site_src").mkdir()
    (root / "mkdocs.yml").write_text(
        "site_name: Trials\ndocs_dir: site_src\nplugins: [verified-measures]\n"
    )
    write_pages(root)
    assert run(["run", str(folder)]) == 0
    return root
