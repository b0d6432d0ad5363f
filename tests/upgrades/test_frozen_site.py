import json
from hashlib import sha256

from tests.commands import verify
from tests.upgrades import frozen
from tests.upgrades.frozen import FROZEN, PAGES, PROJECT, QUICK_PAGES, SITE
from verify.publish.i18n.templating import shipped

RELEASED_MARKUP = {
    "1": "17aa2ecfd719cc6e24d66f848d0ccbae191220e189f4de1e5adb904fbe86edc1",
    "2": "1f2b98f3723869b2cc7ce93ca0b800822ffea9995949ac41f1e5c4d954a67876",
    "3": "20a436b0bd4bc6c12227bed43b89419035f88419028e052344b668ce6020ee76",
}


def test_reports_verify_with_the_same_numbers_and_identities():
    frozen.assert_same_verdicts(verify)


def test_pages_verify():
    assert len(PAGES) == 24
    frozen.assert_pages_verify(verify)


def test_the_site_builds_unchanged(tmp_path):
    site = frozen.assert_builds_unchanged(verify, tmp_path)
    frozen.assert_pages_verify(verify, [site / page.relative_to(SITE) for page in QUICK_PAGES])


def test_the_ledger_holds(monkeypatch):
    monkeypatch.chdir(PROJECT)
    ran = verify("ledger")
    assert (ran.status, "16 entries hold" in ran.out) == (0, True), ran.text


def test_no_stored_shape_gains_or_loses_a_field():
    def shapes(schema):
        return {
            (
                tuple((name, json.dumps(field.get("default"))) for name, field in fields.items()),
                tuple(tag for field in fields.values() for tag in field.get("enum", ())),
            )
            for fields in (shape["properties"] for shape in schema["$defs"].values())
        }

    then = shapes(json.loads((FROZEN / "schema.json").read_bytes()))
    assert len(then) > 25
    assert then - shapes(json.loads(verify("schema").out)) == set()


def test_released_markup_is_never_edited():
    for version, expected in RELEASED_MARKUP.items():
        files = shipped(f"markup/{version}")
        assert sha256(b"".join(n.encode() + d for n, d in files.items())).hexdigest() == expected
