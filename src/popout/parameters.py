"""Parameters of methods and tasks: fields of frozen dataclasses, set from values or from text."""

import dataclasses
import difflib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, ClassVar, Self, TypeVar

from popout.errors import SettingError

Value = bool | int | float | str | PathLike[str]
Default = TypeVar("Default")

PRESETS = ("default", "paper")
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Rule:
    """What a parameter means and which values it takes."""

    meaning: str
    low: float
    high: float
    choices: tuple[str, ...]
    name: str
    short: str
    metavar: str
    parse: Callable[[str], object] | None
    per_request: bool


def parameter(
    default: Default,
    meaning: str,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
    name: str = "",
    short: str = "",
    metavar: str = "",
    parse: Callable[[str], object] | None = None,
    per_request: bool = True,
) -> Default:
    """A dataclass field that users can set. A method's parameter has the type of its default.

    The arguments from `name` on are for a task's options: what users call it, if not by the field's
    name; its one-letter flag; what stands for its value in `--help`; what makes a value of a
    command's text that may name a file; and whether a server lets each request set it.
    """
    rule = Rule(meaning, low, high, choices, name, short, metavar, parse, per_request)
    return dataclasses.field(default=default, metadata={"rule": rule})


def unknown(kind: str, name: str, known: Iterable[str]) -> SettingError:
    """The error for a misspelt name."""
    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f"did you mean {close[0]!r}? " if close else ""
    return SettingError(f"unknown {kind} {name!r}; {hint}known: {', '.join(names) or 'none'}")


def _converted(name: str, value: Value, default: object, rule: Rule) -> Value:
    if isinstance(default, bool):
        if str(value).lower() not in _TRUTH:
            raise SettingError(f"{name} must be true or false, not {value!r}")
        return _TRUTH[str(value).lower()]
    if isinstance(default, str):
        text = fspath(value) if isinstance(value, PathLike) else str(value)
        if rule.choices and text not in rule.choices:
            raise unknown(name, text, rule.choices)
        return text
    whole = isinstance(default, int)
    number: float = math.nan
    if isinstance(value, (str, Integral if whole else Real)) and not isinstance(value, bool):
        try:
            number = int(value) if whole else float(value)
        except (ValueError, OverflowError):
            number = math.nan
    if not rule.low <= number <= rule.high:
        kind = "a whole number" if whole else "a number"
        raise SettingError(
            f"{name} must be {kind} from {rule.low:g} to {rule.high:g}, not {value!r}"
        )
    return number


@dataclass(frozen=True)
class Parameterised:
    """Base of detectors and refiners. `paper` holds the values that a paper sets differently."""

    paper: ClassVar[Mapping[str, Value]] = {}

    @classmethod
    def description(cls) -> str:
        return (cls.__doc__ or "").strip().partition("\n")[0]

    @classmethod
    def rules(cls) -> dict[str, Rule]:
        return {field.name: field.metadata["rule"] for field in dataclasses.fields(cls)}

    @classmethod
    def configured(cls, preset: str, values: Mapping[str, Value]) -> Self:
        """The preset, overridden by those of `values` that name a parameter of this class."""
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        chosen = {**(cls.paper if preset == "paper" else {}), **values}
        converted: dict[str, Any] = {
            name: _converted(name, chosen[name], getattr(cls, name), rule)
            for name, rule in cls.rules().items()
            if name in chosen
        }
        return cls(**converted)
