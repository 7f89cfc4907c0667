"""Dataclasses whose fields are the options of a command, and the fields of a request."""

from collections.abc import Mapping
from dataclasses import MISSING, Field, dataclass, fields, replace
from types import NoneType, UnionType
from typing import Any, NamedTuple, Self, cast, get_args

from popout.parameters import Rule, unknown
from popout.storage.location import Location


class Option(NamedTuple):
    """A field that was declared with `parameter`. `name` is what users call it."""

    name: str
    annotation: Any
    default: Any
    rule: Rule

    @property
    def types(self) -> tuple[Any, ...]:
        """What its value may be, besides None."""
        union = isinstance(self.annotation, UnionType)
        types = get_args(self.annotation) if union else (self.annotation,)
        return tuple(each for each in types if each is not NoneType)

    @property
    def repeats(self) -> bool:
        return self.annotation == tuple[str, ...]

    @property
    def help(self) -> str:
        return self.rule.meaning + " Repeatable." * self.repeats

    @property
    def names_a_file(self) -> bool:
        return any(each in get_args(Location) for each in self.types)


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each field is declared with `parameter`, or has further `Options` as its `default_factory`.

    A field's type says how users give it:

    - `bool`, `int`, `float` or `str`, perhaps with None: as that.
    - `tuple[str, ...]`: any number of times.
    - With `Location`: as a path or URL in a command, and never so in a request.
    - With `bytes`: as an upload in a request.
    """

    def __post_init__(self) -> None:
        for field in fields(self):
            rule, value = field.metadata.get("rule"), getattr(self, field.name)
            if rule and rule.choices and value not in (*rule.choices, field.default):
                raise unknown(rule.name or field.name, value, rule.choices)

    @classmethod
    def options(cls) -> dict[str, Option]:
        """By name. A class's own come first, then those that it inherits or holds."""
        found: dict[str, Option] = {}
        for field in sorted(fields(cls), key=lambda field: cls._generality(field.name)):
            if field.default is MISSING:
                found |= _held(field).options()
            else:
                rule = field.metadata["rule"]
                name = rule.name or field.name
                found[name] = Option(name, field.type, field.default, rule)
        return found

    @classmethod
    def _generality(cls, name: str) -> int:
        return sum(name in getattr(base, "__dataclass_fields__", ()) for base in cls.__mro__)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """From those of `values` that are named like its options. None stands for the default."""
        given: dict[str, Any] = {}
        for field in fields(cls):
            if field.default is MISSING:
                given[field.name] = _held(field).of(values)
            elif (value := values.get(field.metadata["rule"].name or field.name)) is not None:
                given[field.name] = tuple(value) if isinstance(value, list) else value
        return cls(**given)

    def files(self) -> list[Location]:
        """Those that its options name."""
        values = vars(self).values()
        held = [file for each in values if isinstance(each, Options) for file in each.files()]
        return [*(each for each in values if isinstance(each, Location)), *held]

    def absolute(self) -> Self:
        """The same, wherever the working directory is."""
        changes: dict[str, Any] = {
            name: value.absolute()
            for name, value in vars(self).items()
            if isinstance(value, Options | Location)
        }
        return replace(self, **changes)


def _held(field: Field[Any]) -> type[Options]:
    return cast(type[Options], field.default_factory)
