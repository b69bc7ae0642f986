"""Listen to the notices that ``suite`` logs."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PASSING = {"passing": True}
"""As a notice's ``extra``, this keeps it out of the run's record: it is of use only while the run lasts."""


@contextmanager
def listening(hear: Callable[[str], None], passing: bool = True) -> Iterator[None]:
    """Hand each notice to `hear` meanwhile, once however often it is logged. The `PASSING` ones can be left out."""
    heard: set[str] = set()

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if (notice := record.getMessage()) not in heard and (passing or not hasattr(record, "passing")):
                heard.add(notice)
                hear(notice)

    logger, listener = logging.getLogger("suite"), Listener(logging.WARNING)
    logger.addHandler(listener)
    try:
        yield
    finally:
        logger.removeHandler(listener)


@contextmanager
def recorded_notices() -> Iterator[list[str]]:
    """Collect the notices that belong in a run's record."""
    notices: list[str] = []
    with listening(notices.append, passing=False):
        yield notices
