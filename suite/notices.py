"""Listen to the notices that ``suite`` logs."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PASSING = {"passing": True}
"""As a notice's ``extra``, this keeps it out of the run's record: it is of use only while the run lasts."""


@contextmanager
def listening(hear: Callable[[str], None], hear_passing: Callable[[str], None] | None = None) -> Iterator[None]:
    """Hand on each notice meanwhile, once however often it is logged. The `PASSING` ones go to `hear_passing`."""
    heard: set[str] = set()

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            notice, listener = record.getMessage(), hear_passing if hasattr(record, "passing") else hear
            if listener and notice not in heard:
                heard.add(notice)
                listener(notice)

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
    with listening(notices.append):
        yield notices
