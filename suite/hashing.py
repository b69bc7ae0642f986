"""Know files by what they hold."""

import hashlib
from pathlib import Path


def sha256_of(*files: Path) -> str:
    """Return the SHA-256 of a file, or of several as if they were joined."""
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()
