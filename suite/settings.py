"""Read a user's YAML file into a strict pydantic model."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic.functional_validators import ModelWrapValidatorHandler
from pydantic_core import InitErrorDetails, PydanticCustomError

from suite.decoding import read_text
from suite.errors import InputError

MAX_FILE_BYTES = 20_000_000
MAX_VALUES = 1_000_000
MAX_DEPTH = 50
MOST_FAULTS = 11


def _beside_settings_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


UserPath = Annotated[Path, AfterValidator(_beside_settings_file)]
"""A path that is relative to the settings file."""

ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)
"""Lets a list of one item be written without brackets."""


class Settings(BaseModel):
    """A section of a settings file: unknown keys and non-finite numbers are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="wrap")
    @classmethod
    def _naming_the_keys(cls, keys: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Only the section itself knows which keys could have stood in the place of an unknown one."""
        try:
            return validate(keys)
        except ValidationError as error:
            known, faults = [field.alias or name for name, field in cls.model_fields.items() if field.repr], []
            for fault in error.errors():
                kind, message = fault["type"], fault["msg"]
                if kind == "extra_forbidden":
                    kind, message = "unknown_key", _about_unknown_key(str(fault["loc"][-1]), known)
                problem = PydanticCustomError(kind, message)
                faults.append(InitErrorDetails(type=problem, loc=fault["loc"], input=fault["input"]))
            raise ValidationError.from_exception_data(error.title, faults) from None


class SettingsError(InputError):
    """All the faults of a settings file. It reads as the first, and then the others."""

    def __init__(self, faults: Sequence[InputError]) -> None:
        first, *others = self.faults = faults
        more = "".join(f"\n{fault.place}: {fault.problem}" for fault in others)
        super().__init__(first.problem + more, first.file, first.place)
        self.args = (faults,)  # as pickle calls the class with them


Model = TypeVar("Model", bound=BaseModel)


def read_settings(path: Path, model: type[Model]) -> Model:
    """Read and validate a YAML file. Validators find the file's folder in their context, under ``folder``."""
    content = read_text(path, MAX_FILE_BYTES)
    try:
        _check_size(content, path)
        loader = yaml.CSafeLoader(content)
        _check_keys(root := loader.get_single_node(), path)
        document = loader.construct_document(root) if root else None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = f"This is not valid YAML: {getattr(error, 'problem', None) or error}."
        place = f"line {mark.line + 1}" if mark else None
        raise InputError(problem, path, place, "Check indentation, quotes and dates.") from error
    return validated(document, model, path)


def validated(document: Any, model: type[Model], path: Path) -> Model:
    """Check what a file holds, or what stands in for it."""
    try:
        return model.model_validate(document, context={"folder": path.resolve().parent})
    except ValidationError as error:
        faults = [InputError(_sentence(fault), path, _key(fault)) for fault in error.errors()[:MOST_FAULTS]]
    raise SettingsError(faults)  # Without its cause, which Dask would pickle too, and pydantic cannot unpickle.


def checked_options(options: Any, model: type[Model]) -> Model:
    """Check a command's options, or a function's arguments, as if they were a section of a settings file."""
    try:
        return model.model_validate(options)
    except ValidationError as error:
        fault = error.errors()[0]
        place = f"option '{'.'.join(map(str, fault['loc']))}'" if fault["loc"] else None
        raise InputError(_sentence(fault), None, place) from error


def reason(fault: Any) -> str:
    """Return why pydantic refused a value, without the prefix that it gives a validator's own words."""
    return str(fault["msg"]).removeprefix("Value error, ")


def _check_size(content: str, path: Path) -> None:
    """Measure what the file comes to with its aliases expanded, before anything is built."""
    open_nodes: list[tuple[str | None, int, int]] = []
    anchored: dict[str | None, tuple[int, int]] = {}
    values = letters = 0
    for event in yaml.parse(content, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, values, letters))
            anchored[event.anchor] = MAX_VALUES, 0  # An alias inside its own anchor never ends.
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, letters_before = open_nodes.pop()
            anchored[anchor] = values - values_before, letters - letters_before
        elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
            if isinstance(event, yaml.ScalarEvent):
                anchored[event.anchor] = 1, len(event.value)
            more_values, more_letters = anchored.get(event.anchor, (0, 0))
            values, letters = values + more_values, letters + more_letters
        if len(open_nodes) > MAX_DEPTH:
            raise InputError(f"The file nests deeper than {MAX_DEPTH} levels.", path, None, "Check its brackets.")
        if values > MAX_VALUES or letters > MAX_FILE_BYTES:
            problem = f"The file expands to more than {MAX_VALUES:,} values or {MAX_FILE_BYTES // 10**6} MB."
            raise InputError(problem, path, None, "Use fewer aliases.")


def _check_keys(root: yaml.Node | None, path: Path) -> None:
    """Refuse repeated keys, of which YAML would silently keep the last."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if isinstance(key, yaml.ScalarNode):
                    if key.value in seen:
                        place = f"line {key.start_mark.line + 1}"
                        raise InputError(f"The key '{key.value}' appears twice.", path, place, "Remove or rename one.")
                    seen.add(key.value)
                pending.append(value)
        elif isinstance(node, yaml.SequenceNode):
            pending.extend(node.value)


def _key(fault: Any) -> str:
    return f"key '{'.'.join(map(str, fault['loc']))}'" if fault["loc"] else "top level"


def _about_unknown_key(key: str, known: Sequence[str]) -> str:
    if alike := get_close_matches(key[:100].lower(), known, n=1, cutoff=0.75):
        return f"This key is not known. Did you mean '{alike[0]}'?"
    return f"This key is not known. The keys that can stand here are: {', '.join(known)}."


def _sentence(fault: Any) -> str:
    if fault["type"] == "missing":
        return "This key is required. Add it."
    if fault["type"] == "model_type":
        return "Keys with values are expected here, one a line, as in 'name: value'."
    sentence = reason(fault)
    return sentence if sentence.endswith((".", "?")) else f"{sentence}."
