"""Write the manual's tables of keys, commands and parameters from the code: ``python -m tests.manual.tables``.

A table stands between ``<!-- generated: KIND ARGUMENTS -->`` and ``<!-- end -->``. In a table of keys, the meanings are
written on the page itself and are kept. Everything else is replaced.
"""

import re
from collections import defaultdict
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from typer.main import get_command

from suite.cli import app
from suite.hydro.build.description import Basin
from suite.hydro.swat2012 import parameter_table as swat2012
from suite.hydro.swatplus.parameters import table as swatplus
from suite.setup.settings import MappedBasin
from suite.study.settings.calibration import LUSHUI_RANGES
from suite.study.settings.study import Study
from tests.conftest import ROOT

GENERATED = re.compile(r"^<!-- generated: (\w+)([^\n]*) -->\n(.*?)^<!-- end -->", re.MULTILINE | re.DOTALL)
FILES = {"study": Study, "basin": Basin, "setup": MappedBasin}
NOT_WRITTEN_BY_USERS = {"scenario_weather"}
BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
NO_MEANING = "DESCRIBE THIS KEY"


def markdown(headings, rows):
    """Lay out a table, without the columns that are empty."""
    kept = [place for place in range(len(headings)) if any(row[place] for row in rows)]
    lines = [" | ".join(row[place].replace("|", r"\|") for place in kept) for row in [headings, *rows]]
    return f"| {lines[0]} |\n|{'---|' * len(kept)}\n" + "".join(f"| {line} |\n" for line in lines[1:])


def number(value):
    return f"{value:,.10g}"


def quoted(names):
    return ", ".join(f"`{name}`" for name in names)


def sections_in(annotation):
    """Return the settings classes that a type is made of."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for part in get_args(annotation) for section in sections_in(part)]


def fields_of(section):
    fields = section.model_fields.items()
    return {field.alias or name: field for name, field in fields if name not in NOT_WRITTEN_BY_USERS}


def sections_at(path):
    """Return the classes at a path such as ``study.swat``. There are several where a key has several forms."""
    file, *keys = path.split(".")
    sections = [FILES[file]]
    for key in keys:
        fields = [fields_of(section)[key] for section in sections if key in fields_of(section)]
        sections = [section for field in fields for section in sections_in(field.annotation)]
    return list(dict.fromkeys(sections))


def spelt(value):
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spelt, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def default_of(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return "" if value in (None, (), []) or isinstance(value, dict | BaseModel) else f"`{spelt(value)}`"


def choices_in(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in choices_in(part)]


def allowed_by(field):
    bounds = {
        bound: number(value)
        for rule in field.metadata
        for bound in BOUNDS
        if isinstance(value := getattr(rule, bound, None), int | float)
    }
    if bounds.keys() == {"ge", "le"}:
        return f"{bounds['ge']} to {bounds['le']}"
    limits = " and ".join(f"{words} {bounds[bound]}" for bound, words in BOUNDS.items() if bound in bounds)
    return limits or quoted(choices_in(field.annotation))


def by_method(sections, key, describe):
    """Describe a key, and name the methods where it differs between them."""
    holders = [section for section in sections if key in fields_of(section)]
    methods = defaultdict(list)
    for section in holders:
        methods[describe(fields_of(section)[key])].append(getattr(fields_of(section).get("method"), "default", None))
    if len(holders) < len(sections) and "method" not in fields_of(sections[0]):
        methods.pop("required", None)  # It is required in only one form of the section.
    usual, *others = sorted(methods, key=lambda text: -len(methods[text])) or [""]
    exceptions = [f"{text or 'none'} for {quoted(methods[text])}" for text in others if all(methods[text])]
    return "; ".join(filter(None, [usual, *exceptions]))


def listed_keys(path, *opened):
    """Yield each key of a table with the classes of its section. A key in ``opened`` gives way to its own keys."""
    sections = sections_at(path)
    for key in dict.fromkeys(key for section in sections for key in fields_of(section)):
        if key in opened:
            yield from ((f"{key}.{inner}", classes) for inner, classes in listed_keys(f"{path}.{key}"))
        elif key != "method" or len(sections) == 1:
            yield key, sections


def keys(old, *arguments):
    cells = [re.split(r"(?<!\\)\|", line) for line in old.splitlines() if line.startswith("| `")]
    meanings = {row[1].strip("` "): row[2].strip().replace(r"\|", "|") for row in cells}
    rows = []
    for name, sections in listed_keys(*arguments):
        facts = [by_method(sections, name.split(".")[-1], describe) for describe in (default_of, allowed_by)]
        rows.append([f"`{name}`", meanings.get(name, NO_MEANING), *facts])
    return markdown(["Key", "Meaning", "Default", "Values"], rows)


def all_commands():
    found = {}
    for name, command in get_command(app).commands.items():
        inner = getattr(command, "commands", {"": command})
        found |= {f"{name} {word}".strip(): each for word, each in inner.items()}
    return found


def usage(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar
    value = parameter.metavar or parameter.name.upper()
    return " or ".join(parameter.opts) + ("" if parameter.is_flag else f" {value}")


def commands(_):
    rows = []
    for name, command in all_commands().items():
        needed = [usage(each) for each in command.params if each.required or each.param_type_name == "argument"]
        rows.append([f"`{' '.join([name, *needed])}`", command.help])
    return markdown(["Command", "What it does"], rows)


def options(_, *names):
    """List the options of some commands, and name the commands of an option that not all of them have."""
    chosen = {name: command for name, command in all_commands().items() if name.split()[0] in names}
    holders = defaultdict(list)
    for name, command in chosen.items():
        for each in command.params:
            if each.param_type_name == "option":
                holders[f"`{usage(each)}`", each.help].append(name.split()[-1])
    rows = [[*option, quoted(held) if len(held) < len(chosen) else ""] for option, held in holders.items()]
    return markdown(["Option", "Meaning", "Only in"], rows)


def _described(parameter):
    return [parameter.meaning, parameter.unit, f"{number(parameter.low)} to {number(parameter.high)}"]


def parameters(_, *files):
    chosen = [each for file in files for each in swat2012.PARAMETERS.values() if each.file == file.removesuffix(".dat")]
    endings = {file.removesuffix(".dat"): file for file in files}
    rows = [[f"`{each.name}.{endings[each.file]}`", *_described(each)] for each in chosen]
    return markdown(["Name", "Meaning", "Unit", "Usual limits"], rows)


def operations(_, file="mgt"):
    values = (swat2012.PRACTICE_VALUES if file == "ops" else swat2012.OPERATION_VALUES).items()
    rows = [[f"`{each.name}`", ", ".join(map(str, codes)), *_described(each)] for each, codes in values]
    return markdown(["Name", "Operation code", "Meaning", "Unit", "Usual limits"], rows)


def swatplus_parameters(_):
    rows = [[f"`{name}`", each.swat2012, each.meaning, each.unit] for name, each in swatplus.TESTED.items()]
    return markdown(["SWAT+", "SWAT2012", "Meaning", "Unit"], rows)


def ranges(_, name):
    chosen = {"lushui": LUSHUI_RANGES, "swatplus": swatplus.USUAL_RANGES}[name]
    rows = [[f"`{name}`", f"{number(low)} to {number(high)}"] for name, (low, high) in chosen.items()]
    return markdown(["Parameter", "Range"], rows)


KINDS = {kind.__name__: kind for kind in (keys, commands, options, parameters, operations, swatplus_parameters, ranges)}


def renewed(text):
    def block(found):
        kind, arguments, old = found.groups()
        return f"{found[0].splitlines()[0]}\n\n{KINDS[kind](old, *arguments.split())}\n<!-- end -->"

    return GENERATED.sub(block, text)


if __name__ == "__main__":
    for page in sorted((ROOT / "docs").rglob("*.md")):
        text = renewed(page.read_text("utf-8"))
        page.write_text(text, "utf-8", newline="\n")
        if NO_MEANING in text:
            print(f"{page.relative_to(ROOT)}: replace '{NO_MEANING}'")
