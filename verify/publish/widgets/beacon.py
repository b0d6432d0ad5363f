"""What a page says of seeds that come from a beacon."""

import datetime

from markupsafe import Markup

from verify.core.protocol.beacon import QUICKNET, Dating, time_of
from verify.core.protocol.syntax import Beacon
from verify.publish.i18n.templating import Language, as_text, fill
from verify.publish.widgets.context import Scope
from verify.system import clock


def _code(text: object) -> Markup:
    return Markup("<code>{}</code>").format(as_text(text))


def _moment(time: datetime.datetime) -> Markup:
    stored = time.astimezone(datetime.UTC).isoformat(timespec="seconds")
    return Markup('<time datetime="{}">{}</time>').format(stored, clock.written(time))


def _naming(beacon: Beacon, language: Language) -> dict[str, Markup]:
    """A chain's own name is never shown, since anyone can call theirs quicknet."""
    chain = language.strings["beacon"]["quicknet" if beacon.chain == QUICKNET else "other"]
    return {
        "round": _code(beacon.round),
        "chain": fill(chain, hash=_code(beacon.chain.hash)),
        "time": _moment(time_of(beacon)),
    }


def awaited(beacon: Beacon, language: Language) -> Markup:
    """For a measure that is registered, and has not run."""
    words = language.strings["beacon"]
    studies = Markup(", ").join(map(_code, beacon.studies))
    said = fill(words["awaited"], studies=studies, **_naming(beacon, language))
    return said if beacon.chain == QUICKNET else said + " " + as_text(words["untrusted"])


def beacon_html(scope: Scope, dated: Dating) -> Markup:
    assert scope.verified
    draw, words = scope.verified.protocol_status.draw, scope.language.strings["beacon"]
    assert draw
    drawn, others = draw.split(scope.verified.report.plan)

    def listed(names: list[str]) -> Markup:
        return Markup(", ").join(_code(scope.label(name)) for name in names)

    source = fill(
        words["drawn" if drawn else "unused"],
        studies=listed(drawn),
        **_naming(draw.beacon, scope.language),
    )
    chosen = fill(words["chosen"], studies=listed(others)) if others else ""
    if draw.beacon.chain == QUICKNET:
        basis, time = str(dated.basis), _moment(dated.time) if dated.time else ""
        authority = Markup("<code data-authority>{}</code>").format(as_text(dated.authority))
    else:  # whoever holds its key knew the round all along, so no date helps
        basis, time, authority = "untrusted", "", Markup()
    basis = basis if drawn else "unused"
    return scope.render(
        "compared/beacon.html",
        basis=basis,
        source=source,
        chosen=chosen,
        shown=fill(words[basis], time=time, authority=authority) if drawn else "",
        has_limits=basis.endswith("_before"),
    )
