"""Text as editors and spreadsheets save it."""

import codecs
import re

from verify.core import codes

ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "windows-1252", "mac-roman")

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def _likely_encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:200]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if 2 * high_bytes.count(0) > len(high_bytes):
            return encoding
    # Windows-1252 text is next to never valid UTF-8 beyond ASCII, so a mixture is damage.
    readable = data.decode(errors="ignore")
    return "windows-1252" if readable.isascii() and not data.isascii() else "utf-8"


def decode(data: bytes, name: str, encoding: str = "auto") -> str:
    """The text, with no byte-order mark, and with LF for every kind of line end."""
    if encoding == "auto":
        encoding = _likely_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise codes.MALFORMED.refusal(
            f"{name}:{line}", f"This is not {encoding} text. Save the file as UTF-8."
        ) from None
    # A CR CR LF is what Python's csv module leaves on Windows.
    text = re.sub(r"\r{0,2}\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise codes.MALFORMED.refusal(
            f"{name}:{line}", "This is not text: it holds a zero byte. Save the file as UTF-8."
        )
    return text
