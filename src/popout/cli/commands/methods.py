"""`popout methods`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from popout.cli import options

if TYPE_CHECKING:
    from popout.parameters import Parameterised

REFINEMENT = "refinement"


def command(
    name: Annotated[
        str | None, Argument(help="Show only this method, or `refinement`.", show_default=False)
    ] = None,
    preset: options.Preset = "default",
    as_json: options.Json = False,
) -> None:
    """List the methods, and the parameters that --set takes."""
    from popout.detectors import default_choice, detector_class, method_names
    from popout.refinement import refiner_class

    default, _ = default_choice(preset)
    entries = []
    for method in [name] if name else [*method_names(), REFINEMENT]:
        if method == REFINEMENT:
            entries.append({"name": method, **_described(refiner_class(preset), preset)})
        else:
            detector = detector_class(method)
            traits = {"default": method == default, "refines": detector.refined_by_default}
            entries.append({"name": method, **traits, **_described(detector, preset)})
    print(json.dumps(entries, indent=2) if as_json else "\n\n".join(map(_as_text, entries)))


def _described(kind: "type[Parameterised]", preset: str) -> dict[str, Any]:
    configured = kind.configured(preset, {})
    return {
        "description": kind.description(),
        "parameters": {
            name: {
                "value": getattr(configured, name),
                "meaning": rule.meaning,
                "choices": rule.choices,
            }
            for name, rule in kind.rules().items()
        },
    }


def _as_text(entry: dict[str, Any]) -> str:
    labels = {"default": "the default", "refines": "refined unless --no-refine"}
    traits = ", ".join(label for trait, label in labels.items() if entry.get(trait))
    lines = [entry["name"] + (f" ({traits})" if traits else ""), f"  {entry['description']}"]
    for name, parameter in entry["parameters"].items():
        value = parameter["value"]
        setting = f"{name}={str(value).lower() if isinstance(value, bool) else value}"
        choices = f" ({', '.join(parameter['choices'])})" if parameter["choices"] else ""
        lines.append(f"    {setting:<26} {parameter['meaning']}{choices}")
    return "\n".join(lines)
