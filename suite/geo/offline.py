"""Keep the libraries that open users' maps off the network.

A file can name a web address in many ways: as a tile of a VRT, as a map service, or as GeoJSON's coordinate system.
GDAL has no switch against that. But it, netCDF and PROJ all transfer through libcurl, which refuses a proxy without a
host before it looks up a name or connects.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_NO_HOST = "swatsuite-reads-local-files-only://"
_PROXIES = ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "GDAL_HTTP_PROXY", "GDAL_HTTPS_PROXY")
_VARIABLES = dict.fromkeys(_PROXIES, _NO_HOST) | {"no_proxy": ",", "PROJ_NETWORK": "OFF"}
_LOCK = threading.Lock()
_readers = 0


@contextmanager
def offline() -> Iterator[None]:
    """Make every transfer by those libraries fail, for as long as any thread is inside.

    ``os.environ`` stays as it is, so Python's own clients in the caller's other threads go on working.
    """
    global _readers
    with _LOCK:
        if not _readers:
            for name, value in _VARIABLES.items():
                os.putenv(name, value)
        _readers += 1
    try:
        yield
    finally:
        with _LOCK:
            _readers -= 1
            if not _readers:
                _restore()


def _restore() -> None:
    for name in _VARIABLES:
        if name in os.environ:
            os.putenv(name, os.environ[name])
        else:
            os.unsetenv(name)
