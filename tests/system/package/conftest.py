"""Unpacks the package that `./dev deb` made, outside the checkout."""

import os
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[3]


class Package:
    def __init__(self, file, root):
        self.file, self.root, self.usr = file, root, root / "usr"
        subprocess.run(["dpkg-deb", "--extract", file, root], check=True)
        self.libraries = next(self.usr.glob("lib/*/libheadwater.so")).parent
        self.documents = self.usr / "share/doc/headwater"

    def shell(self, script, folder, status=0, **variables):
        """Runs a script in which nothing leads to the checkout, and returns what it prints."""
        environment = {
            "PATH": f"{self.usr}/bin{os.pathsep}{os.defpath}",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "USR": str(self.usr),
            "EXAMPLES": str(self.documents / "examples"),
            "PKG_CONFIG_LIBDIR": str(self.libraries / "pkgconfig"),
            "PKG_CONFIG_SYSROOT_DIR": str(self.root),
        }
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=folder,
            env=environment | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    newest = max(CHECKOUT.glob("build-deb/*.deb"), key=os.path.getmtime)
    return Package(newest, tmp_path_factory.mktemp("package"))


@pytest.fixture
def shell(package, tmp_path):
    return lambda script, **options: package.shell(script, tmp_path, **options)
