import pytest

from tests.protocol.sites import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return Site(tmp_path / "project")
