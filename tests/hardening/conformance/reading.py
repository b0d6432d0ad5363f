"""Steps 1 and 2: what can be read, and what has its hash."""

import io
import stat
import warnings
import zipfile

from tests.hardening.conformance.spoiling import CSV, SHARD, STUDY, edit, family, listed, swap
from tests.hardening.forge import MANIFEST, REMOVE, episode_line


def zipped(files, *more, folder="", method=zipfile.ZIP_DEFLATED):
    """`more` holds further members: a name, its bytes, and perhaps its mode."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, data, *mode in (*((folder + n, d) for n, d in files.items()), *more):
            info = zipfile.ZipInfo(name)
            info.external_attr = sum(mode) << 16
            archive.writestr(info, data, method)
    return buffer.getvalue()


def _zip(*more, **settings):
    return lambda made: zipped(made.files, *more, **settings)


def _respelt(old, new):
    """The first episode with other bytes, and a hash that is right for them."""

    def change(made):
        first, rest = made.files[SHARD].split(b"\n", 1)
        body = first[len(b'{"episode":') : first.rindex(b',"sha256"')]
        assert old in body
        return made.put(SHARD, episode_line(body.replace(old, new, 1)) + rest).seal()

    return change


def _listing(name):
    return edit("files", lambda old: old | {name: {"sha256": "0" * 64, "size": 0}})


def _provenance(text):
    return swap(b'"conformance"', text)


def _harmless():
    case = family("verified", None, "dragon")
    case("lines-reordered", "The order of lines is free.", edit("", lambda x: x[::-1], SHARD))
    case("attachment", "An attachment is never run.", listed("attachments/x.py", b"raise 1"))
    case("sums-unread", "SHA256SUMS is not read.", lambda r: r.put("SHA256SUMS", b"nonsense"))
    case("unstated", "A number may be left unstated.", edit("claims/wins/stated", {}))
    case("zip", "A zip is the same report.", _zip())
    case("zip-enclosed", "A zip may have one folder.", _zip(folder="r/", method=zipfile.ZIP_STORED))
    case = family("verified", "litter", "dragon")
    case("litter", "Litter is only mentioned.", lambda r: r.put(".DS_Store", b"x"))
    case(
        "zip-from-a-mac",
        "Litter lies beside the folder.",
        _zip(("__MACOSX/._r", b"x"), folder="r/"),
    )


def _malformed():
    case = family("unreadable", "malformed", "dragon")
    case("not-json", "report.json is cut short.", lambda r: r.put(MANIFEST, r.files[MANIFEST][:99]))
    case("not-an-object", "report.json is a list.", lambda r: r.put(MANIFEST, b"[]"))
    case("not-utf-8", "A byte is not UTF-8.", _provenance(b'"caf\xe9"'))
    case("lone-surrogate", "An escape names no character.", _provenance(b'"\\ud800"'))
    case("nan", "NaN is not JSON.", _provenance(b"NaN"))
    case("infinity", "A number overflows a double.", _provenance(b"1e999"))
    case("unknown-key", "Objects are closed.", edit("verified", True))
    case("unknown-key-in-claim", "No key skips a check.", edit("claims/wins/skip", True))
    case("no-plan", "The plan is required.", edit("plan", REMOVE))
    case("impossible-date", "The date is a real day.", edit("date", "2026-02-30"))
    case("no-seeds", "A range holds a seed at least.", edit(f"{STUDY}/seeds/0/count", 0))
    case("true-as-count", "true is not 1.", edit(f"{STUDY}/repetitions", True))
    case("inexact-seed", "From 2^53, a seed is a string.", edit(f"{STUDY}/seeds/0/from", 2**53))
    case("unversioned-lab", "A stored id has its version.", edit(f"{STUDY}/lab", "dragon"))
    case("module-as-lab", "An id is never imported.", edit(f"{STUDY}/lab", "os:system.v1"))
    case("stated-as-float", "A stated value is a string.", edit("claims/walls/stated", {"": 1.5}))
    case("code-as-expression", "An expression is a tree.", edit("claims/wins/of", "won or 1"))
    case("lists-itself", "report.json is not its own evidence.", _listing(MANIFEST))
    case("unknown-status", "Statuses are a closed list.", edit("0/status", "skipped", SHARD))
    case("episode-extra-key", "An episode is closed.", edit("0/weight", 2, SHARD))
    case("episode-nan", "NaN in an episode.", _respelt(b'"seed":1', b'"seed":NaN'))
    case("blank-line", "Each line is an episode.", lambda r: r.swap(b"\n", b"\n\n", SHARD).seal())
    case("zip-cut-short", "A download stopped.", lambda r: zipped(r.files)[:-30])
    case("zip-bzip2", "A zip is stored or deflated.", _zip(method=zipfile.ZIP_BZIP2))
    case = family("unreadable", "malformed", "mean")
    case("word-among-numbers", "A word is not read as 0.", edit("1/3", "high", CSV))
    case("ragged-table", "A row is too wide.", edit("3", lambda row: [*row, "1"], CSV))

    case = family("unreadable", "duplicate-key", "dragon")
    case("duplicate-key", "Readers could differ on which to keep.", swap(b"{", b'{"claims":[],'))
    case("duplicate-escaped-key", "Keys are compared decoded.", swap(b"{", b'{"d\\u0061te":null,'))
    case("duplicate-in-episode", "Two outcomes.", _respelt(b'"won":', b'"won":true,"won":'))
    case("zip-duplicate", "Two members have one name.", _zip((SHARD, b"")))
    case = family("unreadable", "not-canonical", "dragon")
    case("episode-spaced", "RFC 8785 has no spaces.", _respelt(b'"arm":', b'"arm": '))
    case("episode-escaped", "RFC 8785 has no needless escape.", _respelt(b'"ok"', b'"\\u006fk"'))
    case("episode-padded", "RFC 8785 writes 1 for 1.0.", _respelt(b',"won"', b'.0,"won"'))


def _unsafe_or_unknown():
    case = family("unreadable", "unsafe-path", "dragon")
    case("path-upwards", "A listed name leaves the report.", _listing("attachments/../../x"))
    case("path-absolute", "A listed name is absolute.", _listing("/x"))
    case("path-backslash", "A backslash separates on Windows.", _listing("attachments\\x"))
    case("path-control", "A name holds a line break.", _listing("attachments/a\nb"))
    case("zip-upwards", "A member leaves the report.", _zip(("../x", b"")))
    case("zip-link", "A member is a link.", _zip(("attachments/x", b"..", stat.S_IFLNK)))

    case = family("unreadable", "limit-exceeded", "dragon")
    case("deep-json", "Nesting is bounded.", _provenance(b"[" * 100 + b"]" * 100))
    case("huge-integer", "Digits are bounded.", _provenance(b"9" * 1001))
    case("absurd-plan", "A plan asks for 10^15 seeds.", edit(f"{STUDY}/seeds/0/count", 10**15))
    case("absurd-sequence", "A sequence has 10^6 games.", edit(f"{STUDY}/games", 10**6))
    case("huge-exponent", "Exponents are bounded.", edit("claims/walls/stated", {"": "1e999999"}))
    case("zip-bomb", "Expansion is bounded.", _zip(("attachments/x", bytes(1 << 23))))

    case = family("incomplete", "unknown-id", "dragon")
    case(
        "newer-format",
        "A newer format is not malformed.",
        lambda r: r.edit("format", "report.v999").edit("new", 1),
    )
    case("newer-lab", "No other version stands in.", edit(f"{STUDY}/lab", "dragon.v999"))
    case(
        "newer-agent", "An unknown agent is not outside.", edit(f"{STUDY}/arms/0/agent", "SBR.v999")
    )
    case("newer-operator", "An unknown claim is not skipped.", edit("claims/wins/op", "rate.v999"))
    case("newer-study", "An unknown study is not skipped.", edit(f"{STUDY}/kind", "lab.v999"))
    case = family("incomplete", "unknown-id", "mean")
    case("newer-source", "No other version stands in.", edit(f"{STUDY}/source", "table.v999"))


def _hashes():
    case = family("refuted", "hash-mismatch", "dragon")
    case("wrong-size", "The size is checked.", edit(["files", SHARD, "size"], lambda n: n + 1))
    case("wrong-file-hash", "The hash is checked.", edit(["files", SHARD, "sha256"], "0" * 64))
    case(
        "wrong-line-hash",
        "A line has its own hash.",
        lambda r: r.swap(b'"sha256":"', b'"sha256":"0', SHARD).seal(),
    )
    case = family("refuted", "hash-mismatch", "attachment")
    case(
        "attachment-changed",
        "What no step reads is hashed too.",
        swap(b"1", b"2", "attachments/x.py"),
    )
    case = family("refuted", "hash-mismatch", "mean")
    case("unused-cell-changed", "A cell that no claim reads.", swap(b"b,u5,0", b"b,u5,1", CSV))
    case = family("refuted", "line-ends-changed", "mean")
    case(
        "crlf",
        "Converted line ends are named.",
        lambda r: r.put(CSV, r.files[CSV].replace(b"\n", b"\r\n")),
    )

    case = family("refuted", "file-missing", "dragon")
    case("listed-file-absent", "A listed file is gone.", lambda r: r.put(SHARD, REMOVE))
    case("shard-dropped", "A shard is gone from the list too.", listed(SHARD, REMOVE))
    case = family("refuted", "file-missing", "mean")
    case("source-dropped", "A planned table is gone.", listed(CSV, REMOVE))
    case = family("refuted", "file-unlisted", "dragon")
    case("unlisted-file", "A file rides along.", lambda r: r.put("index.html", b"All won."))
    case = family("refuted", "file-unplanned", "dragon")
    case(
        "extra-shard",
        "Episodes beyond the plan.",
        lambda r: r.put("episodes/0002.jsonl", r.files[SHARD]).seal(),
    )
    case("arm-dropped", "An arm is cut from the plan.", edit(f"{STUDY}/arms/1", REMOVE))
    case(
        "scripted-costs",
        "Only outside players have costs.",
        listed("costs/0000.jsonl", b'{"id":"main/SBR/1/0/0"}\n'),
    )


def add_cases():
    _harmless()
    _malformed()
    _unsafe_or_unknown()
    _hashes()
