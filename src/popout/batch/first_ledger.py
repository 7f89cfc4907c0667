"""Reading the first format of the ledger, which noted neither checksums nor photos.

A line holds a job's key, a key for each output, and the facts of `--json`. An output's key shows
that popout wrote the file and that it is unchanged. Its photo is known by making the job's key
again.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import make_dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from popout.batch.fingerprints import digest
from popout.storage.entries import Stamp
from popout.storage.location import Location
from popout.tasks import Task
from popout.tasks.pipeline_config import parsed_settings

if TYPE_CHECKING:
    from popout.batch.jobs import Job

_VERSION = "0.1.0.dev0"
_FILES = ("background", "model")
# A job's key holds the `repr` of these classes, as they were then, with their defaults.
_FIELDS: dict[str, dict[str, Any]] = {
    "Task": {"analysis": None, "recipe": None, "format": "png", "quality": 90},
    "Analysis": {
        "method": None,
        "model": None,
        "refine": None,
        "preset": "default",
        "device": "cpu",
        "max_megapixels": 250.0,
        "parameters": (),
        "of_priors": False,
    },
    "MapRecipe": {"keep": "all", "mask": False, "overlay": False},
    "CutoutRecipe": {"keep": "all", "background": "transparent", "trim": False, "margin": None},
    "CropRecipe": {
        "keep": "all",
        "aspects": (),
        "size": None,
        "tight": False,
        "margin": None,
        "favour_top": True,
    },
}
_CLASSES = {name: make_dataclass(name, fields) for name, fields in _FIELDS.items()}


def output_key(name: str, stamp: Stamp | None) -> str:
    return digest(name, (stamp or ())[:2])


def job_keys(job: "Job", output_keys: Sequence[str]) -> Iterator[str]:
    """The keys that this job's photo would have got, under the settings that are likely."""
    states = job.source_states()[: 1 + job.task.takes_prior]  # There were no masks then.
    outputs = [key.encode() for key in output_keys]
    for settings in _likely_settings(_options_of(job.task)):
        yield digest(digest(settings.encode(), states).encode(), outputs)


def _options_of(task: Task) -> dict[str, Any]:
    """Under the names that they had."""
    return {
        **vars(task),
        **vars(task.pipeline),
        "format": task.file_format,
        "parameters": parsed_settings(task.pipeline.settings),
        "of_priors": task.takes_prior,
    }


def _likely_settings(now: Mapping[str, Any]) -> Iterator[str]:
    """Each option as it is now or at its default, and each switch either way."""
    for kind in ("MapRecipe", "CutoutRecipe", "CropRecipe"):
        for analysis, recipe in product(_variants("Analysis", now), _variants(kind, now)):
            given = [getattr(recipe, "background", None), analysis.model]
            files = [now[name] for name, file in zip(_FILES, given, strict=True) if _is_file(file)]
            states = [(file.address(), file.stamp()) for file in files]
            for quality in {now["quality"], _FIELDS["Task"]["quality"]}:
                task = _CLASSES["Task"](analysis, recipe, now["format"], quality)
                yield digest(_VERSION, task, states)


def _is_file(value: object) -> bool:
    return isinstance(value, Path | Location)


def _variants(name: str, now: Mapping[str, Any]) -> list[Any]:
    choices = []
    for field, default in _FIELDS[name].items():
        value = now.get(field, default)
        values = [Path(value) if isinstance(value, Path) else value, default]
        values += [not default] if isinstance(default, bool) else []
        choices.append(dict.fromkeys(values))
    return [_CLASSES[name](*values) for values in product(*choices)]
