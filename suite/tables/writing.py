"""Write our own tables, and read them back unchanged."""

import gzip
import io
import re
import uuid
from collections.abc import Callable
from os import PathLike
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from suite.errors import InputError

_GUARDED = ("=", "+", "-", "@", "\t", "\r", "'")  # what starts a formula in a spreadsheet, and the guard itself
_NOT_PLAINLY_TEXT = re.compile(r"\s*(?:[\d.][-+\d.e]*|true|false|inf(?:inity)?|)\s*", re.IGNORECASE)
_CELLS_AT_ONCE = 200_000
_RAW_CELL = re.compile(rb'("(?:[^"]|"")*"|[^,\n]*)[,\n]')


def write_table(frame: pd.DataFrame, path: str | PathLike[str], index: bool = False) -> None:
    """Write a CSV file, whole or not at all, with numbers in full and text that no spreadsheet takes for a formula.

    An index named ``time`` is always written, as ``date``. Any other is written if `index` is true.
    """
    dated = frame.index.name == "time"
    labels = (frame.index.rename("date") if dated else frame.index).to_frame() if dated or index else pd.DataFrame()
    names = [*labels.columns, *frame.columns]
    header = b",".join(_text(name) if isinstance(name, str) else _quote(str(name)) for name in names)
    block = frame.to_numpy() if len(set(frame.dtypes)) == 1 else None
    writers = [_writer(column) for _, column in labels.items()]
    if block is not None and _is_plain(block):
        writers.append(lambda rows: _number_rows(block[rows]))
    else:
        writers += [_writer(column) for _, column in frame.items()]
    parts, step = [header], max(1, _CELLS_AT_ONCE // max(1, len(names)))
    for start in range(0, len(frame) if names else 0, step):
        cells = [write(slice(start, start + step)) for write in writers]
        rows = map(b",".join, zip(*cells, strict=True))
        parts.append(b"\n".join(rows if len(names) > 1 else (row or b'""' for row in rows)))
    _replace(Path(path), b"\n".join([*parts, b""]))


def read_written(path: str | PathLike[str]) -> pd.DataFrame:
    """Read a file that `write_table` wrote. A leading ``date`` column becomes the ``time`` index; names are strings."""
    path = Path(path)
    content = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    if not content.strip():
        return pd.DataFrame()
    names = pd.read_csv(io.BytesIO(content), nrows=0).columns
    cells = _RAW_CELL.finditer(content)
    first_row = [cell[1] for _, cell in zip(range(2 * len(names)), cells, strict=False)][len(names) :]
    quoted = {name: str for name, cell in zip(names, first_row, strict=False) if cell.startswith(b'"')}
    frame = pd.read_csv(
        io.BytesIO(content),
        dtype=quoted,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    for name in frame.columns[frame.dtypes.map(pd.api.types.is_string_dtype).to_numpy(bool)]:
        frame[name] = frame[name].map(lambda cell: cell.removeprefix("'") if isinstance(cell, str) else cell)
    frame.columns = [name.removeprefix("'") for name in names]
    if names[0] == "date":
        frame.index = pd.DatetimeIndex(frame.pop("date"), name="time")
    return frame


def _is_plain(values: np.ndarray) -> bool:
    return values.dtype in (np.dtype("f4"), np.dtype("f8")) and not np.isinf(values).any()


def _number_rows(block: np.ndarray) -> list[bytes]:
    """Format floats, a row or a number at a time. orjson prints the shortest exact digits, far faster than pandas."""
    text = orjson.dumps(np.ascontiguousarray(block), option=orjson.OPT_SERIALIZE_NUMPY).replace(b"null", b"")
    return text[2:-2].split(b"],[") if block.ndim == 2 else text[1:-1].split(b",")


def _writer(column: pd.Series) -> Callable[[slice], list[bytes]]:
    """Return what formats some rows of a column. A long table is formatted in parts, so that it needs little memory."""
    if column.dtype.kind == "M":
        times = column.dt.tz_localize(None).to_numpy()
        whole_days = (times == times.astype("M8[D]"))[~np.isnat(times)].all()
        times = times.astype("M8[D]" if whole_days else "M8[s]")
        return lambda rows: np.where(np.isnat(times[rows]), b"", times[rows].astype("S")).tolist()
    if isinstance(column.dtype, np.dtype) and _is_plain(numbers := column.to_numpy()):
        return lambda rows: _number_rows(numbers[rows])
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i":
        return lambda rows: _number_rows(column.to_numpy()[rows])
    return _text_cells(column).__getitem__


def _text_cells(column: pd.Series) -> list[bytes]:
    present = column.notna().to_numpy()
    cells = column.to_numpy(None if isinstance(column.dtype, np.dtype) else object)
    # Quotes on a whole column tell `read_written` that a station named 007 is text.
    quoted = any(isinstance(cell, str) and cell and _NOT_PLAINLY_TEXT.fullmatch(cell) for cell in cells)
    return [
        _text(cell, quoted) if isinstance(cell, str) else _quote(str(cell) if there else "", quoted)
        for cell, there in zip(cells, present, strict=True)
    ]


def _text(cell: str, quoted: bool = False) -> bytes:
    return _quote("'" + cell if cell.startswith(_GUARDED) or cell.lstrip().startswith("=") else cell, quoted)


def _quote(cell: str, always: bool = False) -> bytes:
    return ('"' + cell.replace('"', '""') + '"' if always or re.search('[,;"\t\r\n]', cell) else cell).encode()


def _replace(path: Path, content: bytes) -> None:
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(gzip.compress(content, 6, mtime=0) if path.suffix.lower() == ".gz" else content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        remedy = "Close it in other programs, or choose another place."
        raise InputError(f"The file cannot be written: {error.strerror}.", path, None, remedy) from error
