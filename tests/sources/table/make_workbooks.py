"""Writes workbooks/. It needs openpyxl, XlsxWriter, LibreOffice and Gnumeric."""

import subprocess
import tempfile
from pathlib import Path

import openpyxl
import xlsxwriter

OUT = Path(__file__).resolve().parent / "workbooks"
HEADER = ["item", "score", "won"]
VALUES = [["a", 0.1, True], ["b", 0.25, False], ["c", 0.7, True]]
FORMULAS = [["a", "=1/10", True], ["b", "=1/4", False], ["c", "=7/10", True]]

if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    for suffix, rows in (("", VALUES), ("-formulas", FORMULAS)):
        book = openpyxl.Workbook()
        for row in (HEADER, *rows):
            book.active.append(row)
        book.active["B2"].number_format = "0%"
        if not suffix:  # a format far from the data
            book.active["XFD1048576"].number_format = "0%"
        book.save(OUT / f"openpyxl{suffix}.xlsx")
        with xlsxwriter.Workbook(OUT / f"xlsxwriter{suffix}.xlsx") as other:
            sheet = other.add_worksheet()
            for number, row in enumerate((HEADER, *rows)):
                sheet.write_row(number, 0, row)
    # The spreadsheets calculate the formulas, and save the results.
    source = OUT / "openpyxl-formulas.xlsx"
    subprocess.run(["ssconvert", "--recalc", source, OUT / "gnumeric.xlsx"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        convert = ["soffice", "--headless", "--convert-to", "xlsx", "--outdir", scratch, source]
        subprocess.run(convert, check=True)
        (OUT / "libreoffice.xlsx").write_bytes(Path(scratch, source.name).read_bytes())
