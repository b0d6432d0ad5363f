"""The wheel, installed away from the checkout, verifies and builds."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.conftest import ROOT


def test_the_wheel_verifies_and_builds(tmp_path):
    def run(*command, cwd=tmp_path):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    python = tmp_path / "env" / "bin" / "python"
    (wheel,) = tmp_path.glob("*.whl")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # Dependencies are borrowed from this environment. Its link to the checkout is not followed.
    packages = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import verify; print(verify.__file__)").startswith(str(packages))

    site = tmp_path / "elsewhere"
    (laws,) = ROOT.glob("measures/*-elementary-laws")
    for folder in ("measures", "data"):
        shutil.copytree(ROOT / folder / laws.name, site / folder / laws.name)
    shutil.copy(ROOT / "mkdocs.yml", site)
    command = tmp_path / "env" / "bin" / "verify"
    run(command, "build", cwd=site)
    assert {
        page.parts[len(site.parts) + 1] for page in site.glob(f"site/**/{laws.name}/index.html")
    } == {"fr", "en"}
    (download, *_) = site.glob("site/**/*.zip")
    assert "The kernel accepted" in run(command, download)
