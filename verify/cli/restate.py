

from verify import api
from verify.cli.common import AsJson, MeasureName, checker, conclude, find_measure, report_of


def command(
    measure: MeasureName,
    as_json: AsJson = False,
) -> None:
    """State a measure's changed claims on its existing evidence."""
    folder = find_measure(measure)
    checked = api.restate(folder, checker=checker())
    conclude([(report_of(folder), checked)], as_json)
