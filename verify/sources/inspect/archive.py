"""The members of an .eval file, under limits.

zipfile reads Zstandard only from Python 3.14, and then puts no bound on what it unpacks.
"""

import io
import struct
import sys
import zipfile
import zlib

from verify.core import codes
from verify.core.findings import Refusal
from verify.core.limits import LIMITS

_ZSTANDARD = 93
_MOST_MEMBERS = 1_000_000
_SMALL = 16 << 20  # below this, expansion does no harm
_LOCAL_HEADER = struct.Struct("<4s22xHH")
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, RuntimeError)


def _damaged(where: str, reason: object) -> Refusal:
    return codes.MALFORMED.refusal(
        where, f"The log is damaged or cut short ({reason}). Get the original again."
    )


class Archive:
    def __init__(self, data: bytes, name: str) -> None:
        self._data = data
        self._name = name
        # zipfile builds an object for every member before anything can count them.
        if data.count(b"PK\1\2") > _MOST_MEMBERS:
            raise codes.LIMIT_EXCEEDED.refusal(name, f"It has over {_MOST_MEMBERS} members.")
        try:
            listed = zipfile.ZipFile(io.BytesIO(data)).infolist()
        except (*_DAMAGE, OverflowError) as error:
            raise _damaged(name, error) from None
        # Inspect writes a member again under its name, and reads the last.
        self.members = {member.filename: member for member in listed}
        self.rewritten = [m.filename for m in listed if self.members[m.filename] is not m]
        self._allowance = min(_SMALL + LIMITS.zip_expansion * len(data), LIMITS.total_bytes)

    def read(self, name: str) -> bytes:
        member, where = self.members[name], f"{self._name}#{name}"
        self._allowance -= max(member.file_size, member.compress_size)
        if self._allowance < 0 or member.file_size > LIMITS.file_bytes:
            raise codes.LIMIT_EXCEEDED.refusal(
                where,
                f"The log expands over {LIMITS.zip_expansion} times, or a member is over "
                f"{LIMITS.file_bytes} bytes. If you trust it, `inspect log convert --to json`.",
            )
        try:
            data = _unpacked(self._packed(member), member.compress_type, member.file_size + 1)
        except (*_DAMAGE, OverflowError) as error:
            raise _damaged(where, error) from None
        if len(data) != member.file_size or zlib.crc32(data) != member.CRC:
            raise _damaged(where, "a member has not its declared size and checksum")
        return data

    def _packed(self, member: zipfile.ZipInfo) -> bytes:
        mark, *lengths = _LOCAL_HEADER.unpack_from(self._data, member.header_offset)
        if mark != b"PK\3\4":
            raise ValueError("a member is not where the directory says")
        start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
        return self._data[start : start + member.compress_size]


def _unpacked(packed: bytes, method: int, most: int) -> bytes:
    if method == zipfile.ZIP_STORED:
        return packed
    if method == zipfile.ZIP_DEFLATED:
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, most)
    if method != _ZSTANDARD:
        raise ValueError(f"Inspect does not use compression method {method}")
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(io.BytesIO(packed)) as frames:
            return frames.read(most)
    except zstd.ZstdError as error:
        raise ValueError(error) from None
