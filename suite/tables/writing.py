"""Write our own tables, and read them back unchanged."""

import gzip
import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from suite.errors import Location
from suite.folders import whole_file, writing

_GUARDED = ("=", "+", "-", "@", "\t", "\r", "'")  # what starts a formula in a spreadsheet, and the guard itself
_NOT_PLAINLY_TEXT = re.compile(r"\s*(?:[\d.][-+\d.e]*|true|false|inf(?:inity)?|)\s*", re.IGNORECASE)
_CELLS_AT_ONCE = 200_000
_RAW_CELL = re.compile(rb'("(?:[^"]|"")*"|[^,\n]*)[,\n]')


def write_table(frame: pd.DataFrame, path: Location, index: bool = False) -> None:
    """Write a CSV file, whole or not at all, with numbers in full and text that no spreadsheet takes for a formula.

    An index named ``time`` is always written, as ``date``. Any other is written if `index` is true.
    """
    remedy = "Close it in other programs, or choose another place."
    with writing(Path(path), remedy), whole_file(Path(path)) as stream:
        for part in map(str.encode, _csv_parts(frame, index)):
            stream.write(gzip.compress(part, 6, mtime=0) if Path(path).suffix.lower() == ".gz" else part)


def read_written(path: Location) -> pd.DataFrame:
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


def _csv_parts(frame: pd.DataFrame, index: bool) -> Iterator[str]:
    """Yield the header, and then the rows in parts, so that a long table needs little memory."""
    dated = frame.index.name == "time"
    labels = (frame.index.rename("date") if dated else frame.index).to_frame() if dated or index else pd.DataFrame()
    names = [*labels.columns, *frame.columns]
    yield ",".join(_cell(name) for name in names) + "\n"
    all_floats = set(frame.dtypes) in ({np.dtype("f4")}, {np.dtype("f8")}) and not np.isinf(frame.to_numpy()).any()
    columns = [_formatted(column) for _, column in [*labels.items(), *([] if all_floats else frame.items())]]
    step = max(1, _CELLS_AT_ONCE // max(1, len(names)))
    for start in range(0, len(frame) if names else 0, step):
        cells = [_spelled(column[start : start + step]) for column in columns]
        if all_floats:  # NumPy would take ten times as long for the flows of many parameter sets
            numbers = np.ascontiguousarray(frame.iloc[start : start + step])
            text = orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY).decode()
            cells.append(text[2:-2].replace("null", "").split("],["))
        # A row of one empty cell is quoted, or a reader would skip it.
        yield "\n".join([",".join(row) or '""' for row in zip(*cells, strict=True)]) + "\n"


def _spelled(values: np.ndarray) -> list[str]:
    """Spell a part of a column. A missing number or time is empty."""
    if values.dtype == object:
        return values.tolist()
    return np.where(pd.isna(values), "", values.astype(str)).tolist()


def _formatted(column: pd.Series) -> np.ndarray:
    """Spell a column's text, and cut its times to days or seconds. Numbers stay as they are."""
    if column.dtype.kind == "M":
        times = column.dt.tz_localize(None).to_numpy()
        whole_days = (times == times.astype("M8[D]"))[~np.isnat(times)].all()
        return times.astype("M8[D]" if whole_days else "M8[s]")
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fi":
        return column.to_numpy()
    cells = column.astype(object).where(column.notna(), "").tolist()
    # Quotes on a whole column tell `read_written` that a station named 007 is text.
    quoted = any(isinstance(cell, str) and cell and _NOT_PLAINLY_TEXT.fullmatch(cell) for cell in cells)
    return np.array([_cell(cell, quoted) for cell in cells], object)


def _cell(value: object, quoted: bool = False) -> str:
    is_formula = isinstance(value, str) and (value.startswith(_GUARDED) or value.lstrip().startswith("="))
    text = f"'{value}" if is_formula else str(value)
    return '"' + text.replace('"', '""') + '"' if quoted or re.search('[,;"\t\r\n]', text) else text
