"""Asking git about the user's own project. It is never run inside a report being checked."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from verify.system.process import output_of


def git(folder: Path, *arguments: str) -> str | None:
    """What it prints, or None where it fails or is absent."""
    return output_of(["git", "--no-optional-locks", *arguments], cwd=folder)


def committed_before(root: Path, first: str, then: str) -> str | None:
    """The time of the last commit to change `first`, if that precedes every commit of `then`."""
    last = git(root, "log", "-1", "--format=%H %cI", "--", first)
    if not last or git(root, "status", "--porcelain", "--", first):
        return None
    commit, time = last.split()
    if git(root, "rev-parse", "--is-shallow-repository") != "false":
        return None
    # Nothing of `then` may be in that commit, or anywhere in the history behind it.
    return time if git(root, "log", "-1", "--format=%H", commit, "--", then) == "" else None


class Version(NamedTuple):
    """A file in one commit."""

    commit: str
    parents: list[str]  # the nearest commits before it that changed the file
    path: str  # from the repository's root
    text: str  # empty where the file is absent


def text_at(folder: Path, commit: str, path: str) -> str | None:
    return git(folder, "cat-file", "blob", f"{commit}:{path}")


def commit_named(folder: Path, name: str) -> str | None:
    return git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")


def versions(folder: Path, name: str, tips: Sequence[str]) -> Iterator[Version]:
    """A file in every commit that changed it, on any merged branch and under any earlier name.

    Parents come first. Raises `OSError` where git cannot read the history.
    """

    def ask(*arguments: str) -> str:
        if (answer := git(folder, *arguments)) is None:
            raise OSError(f"`git {arguments[0]}` failed")
        return answer

    renames = ("log", "--follow", "--diff-filter=R", "--name-status", "-z", "--format=")
    moves = ask(*renames, "--no-relative", "--no-show-signature", tips[0], "--", name)
    paths = [ask("rev-parse", "--show-prefix") + name, *moves.split("\0")[1::3]]
    changes = ("rev-list", "--full-history", "--parents", "--date-order", "--reverse", *tips)
    for line in ask(*changes, "--", *(f":(top,literal){path}" for path in paths)).splitlines():
        commit, *parents = line.split()
        held = ask("ls-tree", "--full-tree", "--name-only", "-z", commit, "--", *paths).split("\0")
        path = next((path for path in paths if path in held), "")
        yield Version(commit, parents, path, path and ask("cat-file", "blob", f"{commit}:{path}"))
