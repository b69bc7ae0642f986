"""Cells of text to numbers."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from suite.errors import InputError, Location
from suite.missing import NO_READING, TABLE_CODES
from suite.tables.layout import LayoutError, NoNumberError

BLANKS = ("", "-", "--", "---", ".")
MISSING_WORDS = (*BLANKS, *NO_READING)

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.ASCII)
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, group in ((".", ", '"), (",", ". '"))
}
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MINUS_SIGNS = str.maketrans("−–—", "---")
_HUNDREDS = re.compile(r"[1-9]\d\d")


def to_numbers(
    table: pd.DataFrame,
    columns: Iterable[str],
    path: Location,
    missing_codes: Sequence[float] = TABLE_CODES,
    words: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """Convert columns of `read_table`'s result to floats, with NaN for missing.

    ``words`` gives the value of further spellings, in any letter case.
    """
    cells = table[list(columns)]
    codes, spellings = pd.factorize(cells.to_numpy(object).ravel(), use_na_sentinel=False)
    texts = [_plain(spelling) for spelling in spellings]
    known = {_plain(word): value for word, value in (words or {}).items()}
    stated, separator = table.attrs.get("decimal"), table.attrs.get("separator")
    marks = {stated} if stated else _decimal_marks([text for text in texts if text not in known], separator)
    numbers = np.empty(len(texts))
    for position, text in enumerate(texts):
        if (number := known[text] if text in known else _to_number(text, marks)) is None:
            row, column = divmod(int(np.argmax(codes == position)), cells.shape[1])
            raise _no_number(
                str(spellings[position]), path, f"line {cells.index[row]}, column '{cells.columns[column]}'"
            )
        numbers[position] = number
    numbers[np.isin(numbers, missing_codes)] = np.nan
    return pd.DataFrame(numbers[codes].reshape(cells.shape), cells.index, cells.columns)


def holds_words(cells: pd.Series) -> bool:
    """Tell a column of remarks or flags, which has words and not one number, from a column of values."""
    texts = set(map(_plain, cells.unique())).difference(MISSING_WORDS)
    numeric = [text for text in texts if re.match(r"[-+(<>]?[.,]?\d", text)]
    return len(texts) > 2 * len(numeric) and not any(map(_is_number, numeric))


def is_mostly_text(cells: pd.Series) -> bool:
    """Tell whether more of a column's cells hold text than a number, gaps aside."""
    counts = cells.value_counts().rename(_plain).drop(list(MISSING_WORDS), errors="ignore")
    return bool(counts.sum() > 2 * sum(count for text, count in counts.items() if _is_number(text)))


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text.replace(",", ".")))


def _plain(cell: object) -> str:
    """Undo typography: full-width digits, hard spaces, long minus signs."""
    return unicodedata.normalize("NFKC", str(cell)).translate(_MINUS_SIGNS).strip().lower()


def _decimal_marks(texts: list[str], separator: str | None) -> set[str]:
    """Return the decimal marks. Spreadsheets write semicolons where that is the comma, but users do so too."""
    marked = [text for text in texts if ("," in text or "." in text) and text not in MISSING_WORDS]
    marks = _proven_marks(marked)
    if separator != ";" or not all(map(_EITHER_WAY.fullmatch, marked)):
        return marks
    if any(map(_HUNDREDS.fullmatch, texts)):  # 1.234 or 1,234 beside 987
        return set()
    return marks or ({","} if all("," in text for text in marked) else set())


def _proven_marks(marked: list[str]) -> set[str]:
    """Return the marks that some cell proves to be decimal. Without a comma anywhere, that is the point."""
    if not any("," in text for text in marked):
        return {"."}
    doubtful = {text[-4] for text in marked if _EITHER_WAY.fullmatch(text)}
    if len(doubtful) == 2 and not any("," in text and "." in text for text in marked):
        return doubtful  # 2,650 beside 22.053: someone typed both marks
    last_marks = {text: text[max(text.rfind(","), text.rfind("."))] for text in marked}
    return {last for text, last in last_marks.items() if text.count(last) == 1 and not _EITHER_WAY.fullmatch(text)}


def _to_number(text: str, marks: set[str]) -> float | None:
    if text in MISSING_WORDS:
        return np.nan
    if _EITHER_WAY.fullmatch(text) and len(marks) != 1:
        return None
    for mark in sorted(marks, reverse=True) or ["."]:
        digits = re.sub(rf"[^-+\d{mark}]", "", text) if _GROUPED[mark].fullmatch(text) else text
        if _NUMBER.fullmatch(digits := digits.replace(mark, ".")) and np.isfinite(number := float(digits)):
            return number
    return None


def _no_number(cell: str, path: Location, place: str) -> InputError:
    if _EITHER_WAY.fullmatch(_plain(cell)):
        problem = f"'{cell}' is ambiguous: its mark may be a decimal mark or a thousands separator."
        remedy = "Save the table with decimal points and no thousands separators."
        return LayoutError(problem, path, place, remedy, 'decimal: ","')
    remedy = "Correct it, or leave the cell empty if the value is missing."
    return NoNumberError(f"'{cell[:40]}' is not a number.", path, place, remedy)
