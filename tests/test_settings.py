"""Settings files: what YAML would silently lose, and what would never end."""

from typing import Any

import pytest

from suite.errors import InputError
from suite.settings import Settings, read_settings

BOMB = "a0: &a0 [x, x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))


class Anything(Settings):
    a: Any = None
    b: Any = None


def read(tmp_path, text):
    (tmp_path / "settings.yaml").write_text(text, "utf-8")
    return read_settings(tmp_path / "settings.yaml", Anything)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "expands to more than"),
        (BOMB + "*a29 : 1\n", "expands to more than"),
        ("a: &a [*a]", "expands to more than"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a,' * 300}]", "expands to more than"),
        ("a: " + "[" * 200 + "]" * 200, "nests deeper"),
        ("a: 1\nb: {c: 1,\n  c: 2}", "line 3: The key 'c' appears twice"),
        ("a: *nowhere", "not valid YAML"),
        ("[1, 2]: 3", "not valid YAML"),
        ("a: 2001-02-30", "not valid YAML"),
    ],
    ids=["bomb", "bomb as a key", "loop", "long text", "deep", "twice", "no anchor", "list as a key", "date"],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_aliases_and_merges_work(tmp_path):
    assert read(tmp_path, "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}").b == {"x": 1, "y": 3}
