"""An option is declared once, and every front end has it."""

import inspect
import io
import re
from dataclasses import dataclass, fields
from pathlib import Path

import httpx
import pytest
from PIL import Image, ImageOps
from typer.main import get_command
from typer.testing import CliRunner

from popout import Pipeline, SettingError, cli
from popout.parameters import parameter
from popout.pipeline import RefinementPipeline
from popout.server import api
from popout.server.app import application
from popout.server.forms import form_of
from popout.server.settings import Settings
from popout.storage.local import LocalPath
from popout.storage.location import Location
from popout.tasks import TASKS, Cutout, Detect
from popout.tasks.pipeline_config import PipelineConfig, RefinementConfig
from tests.server.conftest import running

CONTRIBUTING = Path(__file__).parents[2] / "CONTRIBUTING.md"


@pytest.fixture
def photo(disc, tmp_path):
    Image.fromarray(disc[0]).save(tmp_path / "a.png")
    return tmp_path / "a.png"


def fields_in(schema, route):
    body = schema["paths"][f"/api/{route}"]["post"]["requestBody"]["content"]
    name = body["multipart/form-data"]["schema"]["$ref"].rpartition("/")[2]
    return schema["components"]["schemas"][name]["properties"]


def test_the_guides_new_option_is_in_the_command_the_server_and_the_schema(photo, monkeypatch):
    example = re.search(
        r"## Adding an option.*?```python\n(.*?)```", CONTRIBUTING.read_text(), re.S
    )
    exec(example[1], defined := {"__name__": __name__})
    for front_end in (cli, api):
        monkeypatch.setattr(front_end, "TASKS", (defined["MirroredCutout"],))

    def command(*options):
        return CliRunner().invoke(cli.application(), ["cutout", str(photo), *options])

    meaning = "Flip the picture from left to right."
    assert re.search(f"--mirror +{meaning}", command("--help").stdout)
    plain, mirrored = (command("-m", "ft", "-o", "-", *o).stdout_bytes for o in ([], ["--mirror"]))
    assert plain != mirrored
    flipped = ImageOps.mirror(Image.open(io.BytesIO(plain)))
    assert flipped.tobytes() == Image.open(io.BytesIO(mirrored)).tobytes()

    with running(method="ft") as address, httpx.Client(base_url=address, trust_env=False) as client:
        files = {"file": photo.read_bytes()}
        assert client.post("/api/cutout", files=files, data={"mirror": True}).content == mirrored
        schema = client.get("/openapi.json").json()
    assert fields_in(schema, "cutout")["mirror"]["description"] == meaning


@pytest.mark.parametrize("kind", TASKS)
def test_each_field_of_a_form_has_its_options_help(kind):
    command = get_command(cli.application()).commands[kind.name]
    helps = {option.name.rstrip("_"): option.help for option in command.params}
    in_schema = fields_in(application(Settings()).openapi(), kind.name)
    described = {name: field["description"] for name, field in in_schema.items()}
    assert described.keys() - helps.keys() <= {"file", "photo", "prior", "confidence"}
    assert all(helps[name] == described[name] for name in described.keys() & helps.keys())
    assert kind.options().keys() - described.keys() <= {"device", "max_megapixels"}


@pytest.mark.parametrize(
    ("config", "pipeline"), [(PipelineConfig, Pipeline), (RefinementConfig, RefinementPipeline)]
)
def test_a_config_has_its_pipelines_arguments_and_defaults(config, pipeline):
    arguments = {
        name: each.default for name, each in inspect.signature(pipeline).parameters.items()
    }
    declared = {field.name: field.default for field in fields(config) if field.name != "settings"}
    assert declared == {
        name: arguments[name] for name in arguments.keys() - {"threads", "parameters"}
    }


def test_equal_settings_make_equal_tasks():
    assert Detect.of({"set": ["a-b=1", "c = 2"]}) == Detect.of({"set": ["c=2", "a_b=1"]})


@dataclass(frozen=True, kw_only=True)
class Extended(Detect):
    side: str = parameter("left", "Where to look.", choices=("left", "right"))
    folder: Location | None = parameter(None, "A folder.")
    painted: bytes | Location | None = parameter(None, "A mask.")


def test_choices_are_checked():
    with pytest.raises(SettingError, match="did you mean 'right'"):
        Extended(side="rihgt")


def test_a_new_file_option_is_tracked_and_no_request_can_name_it():
    task = Extended(folder=LocalPath("masks"), pipeline=PipelineConfig(model=LocalPath("m")))
    assert task.absolute().files() == [Path("masks").absolute(), Path("m").absolute()]
    form = form_of(Extended)
    assert "folder" not in form.model_fields
    with pytest.raises(ValueError, match=r"painted\n.*UploadFile"):
        form(painted="mask.png")


def test_a_background_is_read_once_for_all_photos(photo, monkeypatch):
    task = Cutout(background=LocalPath(photo), pipeline=PipelineConfig(method="ft"))
    subject = task.chosen(task.detected([photo], 1))
    expected = subject.cutout(photo)
    monkeypatch.delattr(Path, "open")
    assert list(task.pictures(subject)) == [expected]


def test_a_task_never_takes_text_for_a_file(photo):
    for text in (str(photo), "memory://wall.png"):
        with pytest.raises(SettingError, match="not a colour"):
            Cutout(background=text)
