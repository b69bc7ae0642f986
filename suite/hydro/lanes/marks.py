"""Mark the functions that compiled code may call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Marked:
    """What is compiled where a function is called."""

    body: Callable[..., Any]
    inline: bool
    optional: bool = False


MARKED: dict[Callable[..., Any], Marked] = {}


def equation(function: Function) -> Function:
    """Mark a pure function of numbers. It is compiled into its callers, and Python can still call it."""
    MARKED[function] = Marked(function, inline=True)
    return function


process = equation
"""Marks a function that updates structs, and so runs only in compiled code."""


def rare_process(function: Function) -> Function:
    """Mark a `process` that is large or seldom runs. It is compiled once and kept out of the daily loop's code."""
    MARKED[function] = Marked(function, inline=False)
    return function


def optional_process(function: Function) -> Function:
    """Mark a `rare_process` that few projects need, and that returns nothing.

    It is compiled only into an extended `EntryPoint`. Elsewhere a call to it does nothing, and costs nothing.
    """
    MARKED[function] = Marked(function, inline=False, optional=True)
    return function


def compiled_form(original: Callable[..., Any]) -> Callable[[Function], Function]:
    """Mark the function that compiled code calls in place of ``original``."""

    def mark(function: Function) -> Function:
        MARKED[original] = Marked(function, inline=True)
        return function

    return mark
