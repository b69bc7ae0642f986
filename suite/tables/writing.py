"""Write our own tables, and read them back unchanged."""

import gzip
import io
import re
import uuid
from os import PathLike
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from suite.errors import InputError

_GUARDED = ("=", "+", "-", "@", "\t", "\r", "'")  # what starts a formula in a spreadsheet, and the guard itself
_NOT_PLAINLY_TEXT = re.compile(r"\s*(?:[\d.][-+\d.e]*|true|false|inf(?:inity)?|)\s*", re.IGNORECASE)
_RAW_CELL = re.compile(rb'("(?:[^"]|"")*"|[^,\n]*)[,\n]')


def write_table(frame: pd.DataFrame, path: str | PathLike[str], index: bool = False) -> None:
    """Write a CSV file, whole or not at all, with numbers in full and text that no spreadsheet takes for a formula.

    An index named ``time`` is always written, as ``date``. Any other is written if `index` is true.
    """
    dated = frame.index.name == "time"
    labels = (frame.index.rename("date") if dated else frame.index).to_frame() if dated or index else pd.DataFrame()
    names = [*labels.columns, *frame.columns]
    columns = [_cells(column) for _, column in labels.items()]
    types = set(frame.dtypes)
    if len(types) == 1 and types <= {np.dtype("f4"), np.dtype("f8")} and not np.isinf(block := frame.to_numpy()).any():
        columns.append(_number_rows(block))
    else:
        columns += [_cells(column) for _, column in frame.items()]
    header = b",".join(_text(name) if isinstance(name, str) else _quote(str(name)) for name in names)
    rows = [b",".join(cells) or b'""' for cells in zip(*columns, strict=True)]
    _replace(Path(path), b"\n".join([header, *rows, b""]))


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


def _number_rows(block: np.ndarray) -> list[bytes]:
    """Format rows of floats. orjson prints the shortest exact digits, many times faster than pandas."""
    rows = [orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1] for row in map(np.ascontiguousarray, block)]
    for gappy in np.flatnonzero(np.isnan(block).any(axis=1)):
        rows[gappy] = rows[gappy].replace(b"null", b"")
    return rows


def _cells(column: pd.Series) -> list[bytes]:
    present = column.notna().to_numpy()
    if column.dtype.kind == "M":
        times = column.dt.tz_localize(None).to_numpy()
        whole_days = (times == times.astype("M8[D]"))[present].all()
        return np.where(present, times.astype("M8[D]" if whole_days else "M8[s]").astype("S"), b"").tolist()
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
