import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def format_1(tmp_path_factory):
    """A run that release 0.1.0 made from synthetic inputs, and beside it the satellite file and the subbasins.

    Every later release must open it. Never make it anew: add another archive for another format.
    """
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(Path(__file__).with_name("synthetic_run_format_1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder / "run"
