"""`verify new`."""

from pathlib import Path
from typing import Annotated

import typer

from verify import api
from verify.cli import common
from verify.cli.init import conclude_start


def command(
    slug: Annotated[str, typer.Argument(help="The measure's name, without a date.")],
    first: Annotated[
        list[Path],
        typer.Option(
            "--from", metavar="PATH...", help="Tables, logs or results: files or folders."
        ),
    ],
    more: Annotated[list[Path] | None, typer.Argument(metavar="", hidden=True)] = None,
    errors: Annotated[
        str | None, typer.Option(metavar="zero|exclude", help="What a missing value counts as.")
    ] = None,
    unchecked: Annotated[
        list[str] | None,
        typer.Option(metavar="METRIC", help="A stated figure that cannot be recomputed."),
    ] = None,
) -> None:
    """Draft a measure from other tools' files, with its claims, its pages and its report."""
    if errors not in (None, "zero", "exclude"):
        raise typer.BadParameter("--errors is zero or exclude.")
    started = api.draft_measure(
        slug,
        [*first, *(more or ())],
        errors=errors,  # type: ignore[arg-type]
        unchecked=unchecked or (),
        checker=common.checker(),
    )
    conclude_start(started, "Make its pages your own, then `verify serve` or `verify build`.")
