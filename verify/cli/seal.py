from pathlib import Path
from typing import Annotated

import typer

from verify import api
from verify.cli.output import printable


def command(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Rewrite a report's hashes, and nothing else."""
    identity = api.seal(folder)
    typer.echo(f"sealed  {printable(str(folder))}\n  sha256 {identity}")
    typer.echo("  Sealing checks nothing. Run `verify` on it next.")
