import re

import pytest

from tests.publish.test_counted import page, write_measure
from tests.publish.test_page_check import check_edited, said
from verify import api
from verify.core.findings import Refusal

BOARD = "2026-01-01-board"
RIGHT = {"weak": 4, "top": 29, "second": 27, "middle": 16, "short": 28}
ROWS = "arm,unit,subject,ok\n" + "".join(
    f"{arm},q{n},{'ab'[n % 2]},{int(n < right)}\n"
    for arm, right in RIGHT.items()
    for n in range(15 if arm == "short" else 30)
)
MEASURE = """\
plan: {table: s.csv}
claims:
  board: {rank: ok}
  subjects: {rank: ok, by: subject}
"""
PROSE = """\
First: {{ leader(board) }}, with {{ best(board).mean }}. Possibly first: {{ contenders(board) }}.

{{ table(board) }}

{{ beats(board) }}

{{ table(subjects, across="subject") }}"""


def make_board(root, prose=PROSE):
    write_measure(root, "board", MEASURE, {"s.csv": ROWS}, prose)
    return api.build(root).folder


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return make_board(tmp_path_factory.mktemp("board"))


def rows(table):
    return [[cell.text for cell in row.elements] for row in table.find("tr")]


def test_a_board_names_its_leader_and_its_ranges(site):
    built = page(site, "board")
    assert "First: top, with 96.7%. Possibly first: top and second." in built.text
    chart, table, _ = map(rows, built.find(".vm-data"))
    assert table[0] == ["Arm", "Rank", "Could rank", "Mean", "Interval", "Items lacking"]
    assert [row[:3] for row in table[1:3]] == [["top", "1", "1 to 2"], ["second", "2", "1 to 2"]]
    assert (table[4][0], table[4][-1], table[5][2]) == ("short", "15", "5")
    assert chart[0][-1] == "Could rank"
    assert rows(next(built.find(".vm-grid")))[3] == ["middle", "▽", "▽", "", "·", "▲"]


@pytest.mark.parametrize("code", ["en", "fr"])
def test_a_boards_page_is_verified(site, code):
    checked = api.check(site / code / BOARD / "index.html")
    assert checked.verdict == "verified", checked.findings


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        ("<td>·</td>", '<td class="beats">▲</td>', "Who beats whom"),
        (
            '<td class="beats">▲</td><td class="beats">',
            '<td class="beats">▲▲</td><td class="beats">',
            "Who beats",
        ),
        (" and <a [^>]*>second</a>", "", "list of board"),
        (r'(top.rank[^"]*low"[^>]*>1</a>) to <a [^>]*>2</a>', r"\1", "lost the other end"),
        (r'(top.low"[^>]*>[^<]*</a>) to <a [^>]*>[^<]*</a>', r"\1", "lost the other end"),
    ],
)
def test_an_edited_board_is_refuted(site, tmp_path, pattern, replacement, reason):
    assert reason in said(check_edited(site, tmp_path, BOARD, pattern, replacement), "page-edited")


def test_a_leader_needs_one_ranking(tmp_path):
    with pytest.raises(Refusal, match=re.escape("subjects is not one ranking")):
        make_board(tmp_path, "{{ leader(subjects) }}")


def test_a_labs_scores_are_not_said_to_be_taken_as_given(tmp_path):
    measure = "plan: {lab: dragon.v1, arms: [S, SBR], seeds: [1, 2]}\nclaims: {board: {rank: won}}"
    write_measure(tmp_path, "board", measure, {}, "{{ table(board) }}")
    html = (api.build(tmp_path).folder / "en" / BOARD / "index.html").read_text("utf-8")
    assert "derived again from the play" in html
    assert "as given" not in html
