"""Progress bars, notices and exit status, for every command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import typer

from suite.errors import InputError
from suite.notices import listening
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

    def progress(label: str, done: int, total: int) -> None:
        if label not in tasks:
            display.start()
            tasks[label] = display.add_task(label, total=total)
        display.update(tasks[label], completed=done, total=total)

    def tell(kind: str, notice: str) -> None:
        console.print(f"{kind}: {notice}", soft_wrap=True)

    try:
        try:
            with listening(partial(tell, "Warning"), partial(tell, "Note")):
                yield progress
        finally:
            if tasks:
                display.stop()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(2) from None
    except OSError as error:
        print("Error:", f"{error.filename}: {error.strerror}" if error.filename else error, file=sys.stderr)
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        raise typer.Exit(1) from None
