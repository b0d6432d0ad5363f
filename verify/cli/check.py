from pathlib import Path
from typing import Annotated

import typer

from verify import api
from verify.cli.common import AsJson, checker, conclude
from verify.host.opening import reports_in


def command(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="A report's folder or zip, or another tool's files."
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Check reports, from scratch."""
    each = [str(found) for path in paths for found in reports_in(Path(path))]
    conclude([(path, api.check(path, checker=checker())) for path in each], as_json)
