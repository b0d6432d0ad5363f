"""Editing and sealing a report as a careful forger would, with none of the checker's code."""

import csv
import io
import json
import re
from hashlib import sha256

import rfc8785

MANIFEST = "report.json"
REGISTRATION = "protocol/registration.json"
REMOVE = object()
_OUTSIDE = re.compile(r"report\.json$|SHA256SUMS$|attestations/")
_CITED = re.compile(r"cited/([0-9a-f]{64})/")


def digest(data):
    return sha256(data).hexdigest()


def load(name, data):
    """A file as a tree. JSON Lines are a list, episodes lose their hash, and a CSV is its rows."""
    if name.endswith(".csv"):
        return list(csv.reader(io.StringIO(data.decode())))
    if not name.endswith(".jsonl"):
        return json.loads(data)
    lines = [json.loads(line) for line in data.splitlines()]
    return [line["episode"] for line in lines] if _holds_episodes(name) else lines


def dump(name, tree):
    if name.endswith(".csv"):
        rows = (row if isinstance(row, list) else [row] for row in tree)
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        return text.getvalue().encode()
    if _holds_episodes(name):
        return b"".join(map(episode_line, map(_canonical, tree)))
    lines = tree if name.endswith(".jsonl") else [tree]
    return b"".join(_compact(line) + b"\n" for line in lines)


def episode_line(body):
    return b'{"episode":%s,"sha256":"%s"}\n' % (body, digest(body).encode())


def _holds_episodes(name):
    return bool(re.search(r"(^|/)episodes/", name))


def _compact(tree):
    return json.dumps(tree, separators=(",", ":"), ensure_ascii=False).encode()


def _canonical(tree):
    try:
        return rfc8785.dumps(tree)
    except rfc8785.CanonicalizationError:
        return _compact(tree)


def _key(node, step):
    """In a list, a step is a position or the `name` of an entry."""
    if not isinstance(node, list) or isinstance(step, int):
        return step
    return int(step) if step.isdigit() else [entry["name"] for entry in node].index(step)


def changed(tree, path, value):
    """A callable `value` is given what was there."""
    if not path:
        return value(tree) if callable(value) else value
    key, tree = _key(tree, path[0]), tree.copy()
    if value is REMOVE and len(path) == 1:
        del tree[key]
    else:
        tree[key] = changed(tree.get(key) if isinstance(tree, dict) else tree[key], path[1:], value)
    return tree


class Report:
    """Files by name. Every method gives a new report."""

    def __init__(self, files):
        self.files = {name: data for name, data in files.items() if data is not REMOVE}

    @property
    def identity(self):
        return digest(self.files[MANIFEST])

    def tree(self, file=MANIFEST):
        return load(file, self.files[file])

    def name(self, part):
        (only,) = (name for name in self.files if part in name)
        return only

    def under(self, folder):
        names = (name for name in self.files if name.startswith(folder))
        return Report({name.removeprefix(folder): self.files[name] for name in names})

    def put(self, name, data):
        """Leaves every hash as it was."""
        return Report(self.files | {name: data})

    def swap(self, old, new, file=MANIFEST):
        assert old in self.files[file], old
        return self.put(file, self.files[file].replace(old, new, 1))

    def seal(self):
        listed = {
            name: {"sha256": digest(data), "size": len(data)}
            for name, data in sorted(self.files.items())
            if not _OUTSIDE.match(name)
        }
        return self.put(MANIFEST, dump(MANIFEST, self.tree() | {"files": listed}))

    def edit(self, path, value, file=MANIFEST):
        """Changes one field, then every hash that depends on it."""
        if cited := _CITED.match(file):
            inner = self.under(cited[0]).edit(path, value, file.removeprefix(cited[0]))
            files = {cited[0] + name: data for name, data in inner.files.items()}
            return Report(self.files | files)._renamed(cited[1], inner.identity).seal()
        path = path.split("/") if isinstance(path, str) and path else path
        tree = changed(self.tree(file), path, value)
        if file == REGISTRATION and path and path[0] == "plan":
            tree = _with_study_hashes(tree)
        edited = self.put(file, dump(file, tree))
        if file == MANIFEST:
            return edited
        # A secret is named by its hash, and the episodes behind sealed scores by theirs.
        if length := {"secret.json": 64, "scores.jsonl": 16}.get(file.rpartition("/")[2]):
            old, new = (digest(report.files[file])[:length] for report in (self, edited))
            edited = edited._renamed(old, new)
        return edited.seal()

    def _renamed(self, old, new):
        files = self.files | {MANIFEST: self.files[MANIFEST].replace(old.encode(), new.encode())}
        return Report({name.replace(old, new): data for name, data in files.items()})

    def write(self, folder):
        for name, data in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        return folder


def _with_study_hashes(registration):
    try:
        hashes = {s["name"]: digest(_canonical(s)) for s in registration["plan"]["studies"]}
    except (KeyError, TypeError):
        return registration
    return registration | {"study_hashes": hashes}
