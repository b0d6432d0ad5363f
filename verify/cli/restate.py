from typing import Annotated

import typer

from verify import api
from verify.cli.common import AsJson, checker, conclude, find_measure, report_of


def command(
    measure: Annotated[str, typer.Argument(help="A measure's folder or name.")],
    as_json: AsJson = False,
) -> None:
    """State a measure's changed claims on its existing evidence."""
    folder = find_measure(measure)
    checked = api.restate(folder, checker=checker())
    conclude([(report_of(folder), checked)], as_json)
