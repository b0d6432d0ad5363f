from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from verify import api
from verify.cli.common import AsJson, Secrets, checker, conclude
from verify.host.opening import reports_in


def command(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="A report's folder or zip, or another tool's files."
        ),
    ],
    secrets: Secrets = None,
    allowed_signers: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="The SSH keys that you know, by name."),
    ] = None,
    authorities: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Time-stamping roots that you trust (PEM)."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check reports, from scratch."""
    each = [str(found) for path in paths for found in reports_in(Path(path))]
    using = replace(checker(secrets), trust=api.Trust(allowed_signers, authorities))
    conclude([(path, api.check(path, checker=using)) for path in each], as_json)
