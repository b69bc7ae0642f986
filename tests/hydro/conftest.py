import shutil
from pathlib import Path

import pytest

from suite.hydro import read_project

DEMO = Path(__file__).parents[2] / "swat_project"


@pytest.fixture(scope="session")
def demo():
    return read_project(DEMO)


@pytest.fixture
def copy(tmp_path):
    """A copy of the demo project. ``copy.put(name, line, text)`` replaces a line, counted from 1."""

    class Copy:
        folder = shutil.copytree(DEMO, tmp_path / "TxtInOut")

        def lines(self, name):
            return (self.folder / name).read_text("latin-1").splitlines()

        def write(self, name, lines):
            (self.folder / name).write_text("\n".join(lines) + "\n", "latin-1")

        def put(self, name, line, text):
            lines = self.lines(name)
            lines += ["0"] * (line - len(lines))
            lines[line - 1] = str(text)
            self.write(name, lines)

        def read(self):
            return read_project(self.folder)

    return Copy()
