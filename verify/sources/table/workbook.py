"""One sheet of an xlsx file, as text."""

import io
import re
import zipfile
from xml.parsers import expat

from verify.core import codes
from verify.core.findings import Refusal, brief, suggest
from verify.core.limits import LIMITS
from verify.sources.table.cells import AMBIGUOUS_TABLE, Numeral, tidy

_MOST_CELLS = 20_000_000


def _require_small_grid(xml: bytes, name: str) -> None:
    """The reader lays out every cell up to the furthest, however few are filled."""
    row = column = height = width = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, height, width
        tag = tag.rpartition(":")[2]
        place = re.match(r"([A-Z]*)([0-9]*)", attributes.get("r", "").upper())
        letters, digits = place.groups() if place else ("", "")
        if tag == "row":
            row, column = int(digits or row + 1), 0
        elif tag == "c":
            named = sum((ord(c) - 64) * 26**n for n, c in enumerate(letters[::-1][:9]))
            column = named or column + 1
            height, width = max(height, row, int(digits or 0)), max(width, column)
        if height * width > _MOST_CELLS:
            raise codes.LIMIT_EXCEEDED.refusal(name, f"A sheet spans over {_MOST_CELLS} cells.")

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(xml, True)


def _unpacked(data: bytes, name: str) -> io.BytesIO:
    """The XML parts, stored again without compression, so that their sizes are known."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(out, "w") as stored:
        parts = [part for part in packed.infolist() if part.filename.endswith((".xml", ".rels"))]
        most = min(LIMITS.file_bytes, LIMITS.zip_expansion * len(data))
        if sum(part.file_size for part in parts) > most:
            raise codes.LIMIT_EXCEEDED.refusal(name, f"It unpacks to over {most} bytes.")
        for part in parts:
            with packed.open(part) as member:
                xml = member.read(part.file_size)
            _require_small_grid(xml, name)
            stored.writestr(part.filename, xml)
    out.seek(0)
    return out


def _text(value: object) -> str:
    if type(value) in (int, float):
        return Numeral(repr(value).removesuffix(".0"))
    return tidy(str(value))


def sheet_rows(data: bytes, name: str, sheet: str) -> list[list[str]]:
    from python_calamine import CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(_unpacked(data, name))
        names = book.sheet_names
        if sheet and sheet not in names:
            raise codes.INVALID_PLAN.refusal(
                name, f"There is no sheet {brief(sheet)}. {suggest(sheet, names)}"
            )
        filled = [sheet] if sheet else [n for n in names if book.get_sheet_by_name(n).height]
        if len(filled) > 1:
            raise AMBIGUOUS_TABLE.refusal(
                name, f"Several sheets hold cells. Set the option `sheet`. {suggest('', filled)}"
            )
        rows = book.get_sheet_by_name(filled[0]).to_python(skip_empty_area=False) if filled else []
    except Refusal:
        raise
    except Exception as error:  # three libraries, each with errors of its own
        raise codes.MALFORMED.refusal(
            name, f"This is not a readable workbook: {brief(str(error))}. Save it as xlsx or CSV."
        ) from None
    return [[_text(value) for value in row] for row in rows]
