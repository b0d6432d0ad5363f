"""Workbooks that real software wrote: see make_workbooks.py."""

from fractions import Fraction
from pathlib import Path

import pytest

from verify import api

WORKBOOKS = Path(__file__).parent / "workbooks"


@pytest.mark.parametrize("name", ["libreoffice", "gnumeric", "openpyxl", "xlsxwriter"])
def test_each_program_gives_the_same_numbers(name):
    numbers = api.check(WORKBOOKS / f"{name}.xlsx").numbers
    assert (numbers["score.mean"].value, numbers["won.k"].value) == (Fraction(7, 20), 2)


@pytest.mark.parametrize("name", ["openpyxl", "xlsxwriter"])
def test_a_formula_with_no_result_is_neither_empty_nor_zero(name):
    (finding,) = api.check(WORKBOOKS / f"{name}-formulas.xlsx").findings
    assert (finding.code, finding.where) == ("malformed", f"{name}-formulas.xlsx:2")
    assert "B2 was never calculated" in finding.message


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("t.jsonl", '[\n{"a": 1},\n{"a": 2}\n]', "one JSON object, and '['"),
        ("t.jsonl", '# scores\n{"a": 1}', "one JSON object, and '# scores'"),
        ("t.ods", "", "Save it as xlsx"),
    ],
)
def test_near_misses_are_told_what_they_are(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    (finding,) = api.check(tmp_path / name).findings
    assert words in finding.message
