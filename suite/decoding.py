"""From a file that a user saved to its text."""

import gzip
import io
import zlib
from pathlib import Path

from suite.errors import InputError

MAX_BYTES = 300_000_000
MAX_LINES = 10_000_000
_ENCODINGS = frozenset({"utf-8", "utf-8-sig", "utf-16le", "utf-16be", "windows-1252", "gbk"})


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """Return a file's text, gzipped or not, with every line ended by a line feed alone."""
    # Firefox's detector weighs only the letters around non-ASCII bytes, so a table's digits do not drown its names.
    from turbohtml.detect import Detection, detect  # here, so that a command that reads no file starts sooner

    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as stream:
            content = stream.read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"The file cannot be read: {reason}.", path, None, "Check the path and the file.") from error
    text = content.decode(detect(content, Detection(allowed=_ENCODINGS)).codec or "ascii", "replace")
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text.lstrip("\ufeff"), final=True)
    if len(content) > max_bytes or text.count("\n") > MAX_LINES:
        problem = f"The file is larger than {max_bytes // 10**6} MB or {MAX_LINES:,} lines."
        raise InputError(problem, path, None, "Check that it is the right file, and keep only what you need.")
    if "\0" in text:
        raise InputError("The file is not plain text.", path, None, "Unpack it, or save it as UTF-8 ('CSV UTF-8').")
    return text
