from pathlib import Path
from typing import Annotated

import typer

from verify.core.findings import Refusal


def command(
    base: Annotated[
        str | None, typer.Option(metavar="REVISION", help="Compare with its ledger, in git.")
    ] = None,
) -> None:
    """Check that nothing published or registered was changed, removed or left unlisted."""
    from verify.measure.ledger import Ledger

    ledger = Ledger(Path.cwd())
    findings = [*ledger.broken_promises(), *ledger.unrecorded()]
    if findings := [*(ledger.departures_from(base) if base else ()), *findings]:
        raise Refusal(*findings)
    typer.echo(f"The ledger's {len(ledger.entries)} entries hold.")
