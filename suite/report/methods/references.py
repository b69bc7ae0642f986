"""The works that the methods cite: in the text, in a list, and as BibTeX."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from suite.report.words import ALL, joined


@dataclass(frozen=True)
class Reference:
    """One entry of references.yaml. An author ``others`` stands for the rest of a long list, as in BibTeX."""

    key: str
    authors: list[str]
    year: int
    title: str
    source: str
    pages: str
    doi: str
    volume: int | None = None
    kind: str = "article"

    @property
    def citation(self) -> str:
        names = [author.split(",")[0] for author in self.authors]
        return f"{joined(names) if len(names) < 3 else f'{names[0]} et al.'}, {self.year}"

    @property
    def text(self) -> str:
        """The entry of a reference list, without its link."""
        where = ", ".join(str(part) for part in (self.source, self.volume, self.pages) if part)
        return f"{joined(self.authors, ALL)} ({self.year}). {self.title}. {where}."

    @property
    def link(self) -> str:
        return f"https://doi.org/{self.doi}"

    @property
    def bibtex(self) -> str:
        fields = {
            "author": " and ".join(self.authors),
            "title": f"{{{self.title}}}",  # the braces keep the capitals of names such as SWAT+
            "journal" if self.kind == "article" else "booktitle": self.source,
            "year": self.year,
            "volume": self.volume,
            "pages": self.pages,
            "doi": self.doi,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{self.kind}{{{self.key},\n{lines}}}\n".replace("–", "--")


@cache
def known_references() -> dict[str, Reference]:
    entries = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    return {key: Reference(key, **entry) for key, entry in entries.items()}


def cite(*keys: str) -> str:
    """Return a citation in brackets.

    >>> cite("nash1970", "gupta2009")
    '(Nash and Sutcliffe, 1970; Gupta et al., 2009)'
    """
    return f"({'; '.join(known_references()[key].citation for key in keys)})"


def cited_in(paragraphs: Iterable[str]) -> list[Reference]:
    """Return the works that some paragraphs cite, in alphabetical order."""
    text = " ".join(paragraphs)
    return [each for _, each in sorted(known_references().items()) if each.citation in text]


def bibtex(references: Iterable[Reference]) -> str:
    return "\n".join(each.bibtex for each in references)
