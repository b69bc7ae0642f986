"""Write a folder for the user, whole or not at all, and never over anything."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from suite.errors import InputError


def require_empty(folder: Path) -> None:
    """Refuse a path that holds anything."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("This is not an empty folder.", folder, None, "Name a new one: nothing is overwritten.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Give a draft to write into, which becomes ``folder`` if all goes well."""
    try:
        require_empty(folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder if folder.exists() else folder.parent, prefix=".draft-") as scratch:
            (draft := Path(scratch) / "draft").mkdir()
            yield draft
            if folder.exists():  # It may be someone's working folder, so it stays.
                for file in list(draft.iterdir()):
                    file.rename(folder / file.name)
            else:
                draft.rename(folder)
    except OSError as error:
        raise InputError(f"The folder cannot be written: {error.strerror}.", folder, None, "Name another.") from error
