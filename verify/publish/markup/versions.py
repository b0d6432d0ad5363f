"""The versions of a page's markup.

A version is the folder templates/markup/N, laid over those before it: the words and the templates
from which the check of a page makes its generated parts again. Published pages rely on it, so it
is never edited. docs/checking-pages.md says how to add one.
"""

from verify.publish.i18n.templating import Templates, Tree, shipped

VERSIONS = ("1", "2", "3")
UNDECLARED, LATEST = VERSIONS[0], VERSIONS[-1]
# The third only adds what is said of a beacon. Other pages declare the second, for older checkers.
USUAL, WITH_BEACON = "2", "3"


def frozen_templates(version: str) -> Templates:
    """What the check of a page uses. Nothing that a release may reword is in it."""
    return Templates(*_layers(version))


def site_templates(own: Tree) -> Templates:
    """What a build uses: a site's own files, over the shipped ones, over the latest markup."""
    return Templates(*_layers(LATEST), shipped(), own)


def document_templates() -> Templates:
    """What a document's tables and charts use: frozen words, wherever there are some."""
    return Templates(shipped(), *_layers(LATEST))


def _layers(version: str) -> list[Tree]:
    return [shipped(f"markup/{each}") for each in VERSIONS[: VERSIONS.index(version) + 1]]
