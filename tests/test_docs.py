import json
import re

import jsonschema
import pytest

from tests.conftest import ROOT
from tests.generated_docs import DOCS, all_codes, pages


def test_generated_pages_are_current():
    stale = [name for name, text in pages().items() if (DOCS / name).read_text("utf-8") != text]
    assert not stale, "run `make docs`"


def test_a_code_has_one_meaning():
    names = [code.name for code in all_codes()]
    assert sorted(set(names)) == names


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize(
    "report", sorted(ROOT.glob("data/*/report.json")), ids=lambda p: p.parent.name
)
def test_published_reports_fit_the_published_schemas(report):
    def validate(text, part):
        jsonschema.validate(
            json.loads(text), json.loads((DOCS / "schema" / f"{part}.json").read_text())
        )

    validate(report.read_bytes(), "report")
    for folder, part in (("episodes", "episode"), ("costs", "costs")):
        for shard in sorted(report.parent.glob(f"{folder}/*"))[:1]:
            validate(shard.read_bytes().splitlines()[0], part)
    with pytest.raises(jsonschema.ValidationError, match="surprise"):
        validate(json.dumps(json.loads(report.read_bytes()) | {"surprise": 1}), "report")
