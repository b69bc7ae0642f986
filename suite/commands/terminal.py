"""Progress bars, notices and exit status, for every command."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from suite.errors import InputError
from suite.progress import Progress


@contextmanager
def terminal() -> Iterator[Progress]:
    """Show a job's progress and notices on standard error, and turn its faults into one message and a status."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        console=console,
    )
    tasks: dict[str, bars.TaskID] = {}
    told: set[str] = set()

    def progress(label: str, done: int, total: int) -> None:
        if label not in tasks:
            display.start()
            tasks[label] = display.add_task(label, total=total)
        display.update(tasks[label], completed=done, total=total)

    class Notices(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if (notice := record.getMessage()) not in told:
                told.add(notice)
                console.print(f"Note: {notice}", soft_wrap=True)

    logger, handler = logging.getLogger("suite"), Notices(logging.WARNING)
    logger.addHandler(handler)
    try:
        try:
            yield progress
        finally:
            logger.removeHandler(handler)
            if tasks:
                display.stop()
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        raise typer.Exit(1) from None
