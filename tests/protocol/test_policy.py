import pytest

from tests.protocol.sites import PLAIN, ok, refused

CLAIMS = """\
  few: {rate: won, arm: new, where: seed < 3}
  by_hand: {value: wins.new.k / wins.new.n, show: share}
  nothing: {sign_flip: won, arms: [old, new]}
"""
HEAD = '{{ chart(gain, kind="differences") }}\n\n'


@pytest.fixture
def page(site):
    ok("run", site.write(PLAIN + CLAIMS))
    return lambda prose: site.write(PLAIN + CLAIMS, prose=HEAD + prose)


@pytest.mark.parametrize(
    ("prose", "code", "reason"),
    [
        ("It wins {{ wins.new.rate }}.", "rate-without-interval", "en.md:7"),
        ("{{ wins.new.rate }} ({{ wins.new | interval }}).", "rate-without-interval", "its n."),
        ("It wins {{ by_hand }}.", "rate-without-interval", "Make it a `rate`"),
        ("{{ few.rate }} ({{ few | interval }}) of {{ few.n }}.", "anecdote-as-rate", "n = 3"),
        ("So the change has no\neffect.", "no-effect-claimed", "only failed to reject"),
    ],
)
def test_what_the_policy_refuses(page, prose, code, reason):
    page(prose)
    refused(code, reason, "build")


def test_the_honest_ways_to_say_it(page, site):
    page(
        "It wins {{ wins.new.rate }} ({{ wins.new | interval }}) of {{ wins.new.n }} games, and "
        "{{ few.k }} of the first {{ few.n }}. No effect was detected. That does not mean that "
        'there is no effect, so we avoid "no difference".'
    )
    assert "No effect was detected" in site.page()


def test_arms_are_compared_at_one_budget(site):
    richer = PLAIN.replace("new: SBR", "new: {agent: SBR, lab_options: {budget: 200}}")
    refused("unequal-budgets", "200", "run", site.write(richer))
