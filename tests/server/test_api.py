import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import popout
from popout.cli import main
from popout.detectors import method_names
from popout.server.api import prefers_json
from tests.server.asking import JSON, Client, encoded

EXAMPLES = Path(__file__).parents[2] / "examples"
PHOTO, OTHER = EXAMPLES / "coffee.jpg", EXAMPLES / "astronaut.jpg"


@pytest.fixture
def command(capsysbinary, restored_threads):
    """Gives the bytes that a command prints."""

    def output_of(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        assert not stop.value.code
        return capsysbinary.readouterr().out

    return output_of


def as_options(fields):
    for name, value in fields.items():
        name = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{name}" if value else f"--no-{name}"
        else:
            for one in value if isinstance(value, list) else [value]:
                yield f"--{name}={one}"


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("detect", {}),
        ("detect", {"mask": True, "keep": "largest", "refine": False}),
        ("detect", {"alpha": True}),
        ("detect", {"overlay": True, "format": "jpeg", "quality": 50}),
        ("detect", {"method": "ft", "refine": True, "preset": "paper", "set": ["blur=4"]}),
        ("detect", {"preset": "paper"}),
        ("detect", {"preset": "paper", "refine": False}),
        ("cutout", {}),
        ("cutout", {"background": "#20a040", "margin": "5%", "format": "webp"}),
        ("cutout", {"background": "blur", "trim": True}),
        ("crop", {"aspect": "9:16"}),
        ("crop", {"window": "-40,10%,300,90%", "pad": "white"}),
        ("crop", {"size": "90x40", "tight": True, "favour_top": False, "format": "avif"}),
    ],
)
def test_the_picture_is_the_commands(client, command, route, fields):
    answer = client.post(f"/api/{route}", files={"file": PHOTO.read_bytes()}, data=fields)
    default = "jpeg" if route == "crop" else "png"
    assert answer.headers["content-type"] == f"image/{fields.get('format', default)}"
    assert answer.content == command(route, PHOTO, "-o", "-", *as_options(fields))


def test_the_confidence_is_in_a_header_unless_the_client_can_do_without(client, monkeypatch):
    def ask(headers=None, **fields):
        files = {"file": PHOTO.read_bytes()}
        return client.post("/api/detect", files=files, data=fields, headers=headers)

    usual = ask()
    assert float(usual.headers["Popout-Confidence"]) == ask(JSON).json()["confidence"]
    monkeypatch.delattr(popout.Subject, "confidence")
    quick = ask(confidence=False)
    assert (quick.content, "Popout-Confidence" in quick.headers) == (usual.content, False)


def test_a_field_left_empty_has_its_default(client):
    def cutout(**fields):
        return client.post("/api/cutout", files={"file": PHOTO.read_bytes()}, data=fields).content

    assert cutout(set="", method="", refine="", margin="", quality="", background="") == cutout()


def test_an_uploaded_background_is_like_the_commands_file(client, command):
    files = {"file": PHOTO.read_bytes(), "background": OTHER.read_bytes()}
    expected = command("cutout", PHOTO, "-o", "-", "--background", OTHER)
    assert client.post("/api/cutout", files=files).content == expected


def test_refinement_is_the_commands(client, command, tmp_path):
    popout.detect(PHOTO, "rc").map_image().save(prior := tmp_path / "prior.png")
    files = {"file": PHOTO.read_bytes(), "prior": prior.read_bytes()}
    answer = client.post("/api/refine", files=files, data={"mask": True})
    assert answer.content == command("refine", PHOTO, prior, "-o", "-", "--mask")


@pytest.mark.parametrize(
    ("route", "fields"), [("detect", {}), ("cutout", {}), ("crop", {"aspect": ["1:1", "9:16"]})]
)
def test_json_holds_the_commands_facts(client, command, route, fields):
    files = {"file": PHOTO.read_bytes()}
    facts = client.post(f"/api/{route}", files=files, data=fields, headers=JSON).json()
    (record,) = json.loads(command(route, PHOTO, "--json", *as_options(fields)))
    assert record == {"input": str(PHOTO), "status": "done", "outputs": [], "error": None, **facts}


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("", False),
        ("*/*", False),
        ("application/json", True),
        ("Application/JSON; charset=utf-8", True),
        ("application/json, text/plain, */*", True),
        ("image/png, application/json;q=0.5", False),
        ("image/*;q=0.2, application/json", True),
        ("application/json;q=0", False),
        ("application/json-seq", False),
    ],
)
def test_accept_chooses_between_json_and_a_picture(accept, expected):
    assert prefers_json(accept) is expected


@pytest.mark.parametrize(
    ("route", "fields", "cause"),
    [
        ("detect", {"method": "fsat"}, "did you mean 'fast'"),
        ("detect", {"metod": "ft"}, "metod is no field"),
        ("detect", {"quality": "0"}, "quality: "),
        ("detect", {"mask": "perhaps"}, "mask: "),
        ("detect", {"mask": True, "overlay": True}, "choose one of mask and overlay"),
        ("detect", {"method": ["ft", "lc"]}, "method is given 2 times"),
        ("detect", {"format": "bmp"}, "cannot write 'bmp'"),
        ("detect", {"set": "max_megapixels=1000"}, "not a parameter"),
        ("detect", {"max_megapixels": "1000"}, "max_megapixels is no field"),
        ("detect?method=ft", {}, "fields of the form"),
        ("cutout", {"format": "jpeg"}, "JPEG cannot hold transparency"),
        ("crop", {}, "crop needs aspect, size, tight, head or window"),
        ("crop", {"aspect": ["1:1", "9:16"]}, "give one aspect"),
        ("crop", {"size": "15000x15000"}, "limit of 100 megapixels"),
        ("refine", {}, "prior is missing"),
    ],
)
def test_a_wrong_field_is_named(client, route, fields, cause):
    answer = client.post(f"/api/{route}", files={"file": PHOTO.read_bytes()}, data=fields)
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize(
    ("route", "files", "cause"),
    [
        ("detect", {"file": b""}, "file: the file is empty"),
        ("detect", {"file": b"words"}, "file: not an image"),
        ("detect", {"file": PHOTO.read_bytes()[:9000]}, "file: image file is truncated"),
        ("cutout", {"file": encoded(np.zeros((50, 50), np.uint8))}, "file: no subject found"),
        ("cutout", {"background": b"words"}, "background: not an image"),
        ("refine", {"prior": b"words"}, "prior: not an image"),
        ("refine", {"prior": encoded(np.eye(9, 90, dtype=np.uint8))}, "prior: 90x9 has the aspect"),
    ],
)
def test_an_unusable_picture_is_named(client, route, files, cause):
    answer = client.post(f"/api/{route}", files={"file": PHOTO.read_bytes(), **files})
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith(cause)


@pytest.mark.parametrize("path", [str(OTHER), OTHER.as_uri()])
@pytest.mark.parametrize(
    ("route", "field", "template"),
    [
        ("cutout", "background", "{}"),
        ("detect", "model", "{}"),
        ("refine", "prior", "{}"),
        ("detect", "set", "backbone={}"),
    ],
)
def test_no_field_opens_a_file(client, path, route, field, template):
    def ask(path):
        fields = {field: template.format(path), **({"method": "best"} if field == "set" else {})}
        answer = client.post(f"/api/{route}", files={"file": PHOTO.read_bytes()}, data=fields)
        return answer.status_code, answer.text.replace(path, "")

    assert ask(path)[0] == 400
    assert ask(path) == ask(path.replace("astronaut", "cosmonaut"))


def test_the_photo_cannot_be_a_path(client):
    answer = client.post("/api/detect", files={"file": (None, str(PHOTO))})
    assert answer.status_code == 400
    assert "file must be an uploaded file" in answer.text


def test_learned_models_go_by_their_names(serve, command, disc, tmp_path):
    photo, mask = disc
    popout.learn([photo, photo[::-1]], [mask, mask[::-1]], descriptor="gist").save(
        model := tmp_path / "discs.popout"
    )
    (path := tmp_path / "disc.png").write_bytes(encoded(photo))
    learned = command("detect", path, "-o", "-", "--model", model)
    with Client(serve(model_files=(model,))) as client:

        def ask(**fields):
            return client.post("/api/detect", files={"file": encoded(photo)}, data=fields)

        assert [each["name"] for each in client.get("/api/methods").json()["models"]] == ["discs"]
        assert ask(model="discs").content == ask().content == learned
        assert ask(method="fast").content == command("detect", path, "-o", "-")
        assert ask(model="discs", method="fast").status_code == 400
        assert ask(model=str(model)).status_code == 400
        model.unlink()
        assert ask().status_code == 424
        assert str(tmp_path) not in ask().text


def test_the_server_describes_itself(client):
    assert client.get("/health").status_code == 200
    assert [each["name"] for each in client.get("/api/methods").json()["methods"]] == method_names()
    paths = client.get("/openapi.json").json()["paths"]
    for route in ("detect", "cutout", "crop", "refine"):
        assert list(paths[f"/api/{route}"]["post"]["requestBody"]["content"]) == [
            "multipart/form-data"
        ]
    assert "//" not in client.get("/docs").text


FIELDS = "method model refine preset set keep format quality mask background margin aspect size"
FIELDS += " photo window pad masks class strokes show side confidence"
WORDS = ["ft", "1", "0", "-1", "1e999", "nan", "9:16", "3x3", "5%", "blur=1", "jpeg", "white"]
NUMBERS = st.sampled_from(["0", "1", "5", "23", "24", "-3", "0.4", "50%", "100%", "1e308%", "nan"])
PLACES = st.tuples(NUMBERS, NUMBERS).map(",".join)
BOXES = st.tuples(PLACES, PLACES).map(",".join)
SMALL = encoded(np.eye(24, dtype=np.uint8) * 255)
PICTURES = st.sampled_from(
    [SMALL, SMALL[:60], b"", *(encoded(np.zeros(shape, np.uint8)) for shape in [(1, 1, 4), (3, 9)])]
)


def assert_answered(answer):
    assert answer.status_code < 300 or (answer.status_code < 500 and answer.json()["detail"])


@settings(max_examples=150)
@given(
    route=st.sampled_from(["detect", "cutout", "crop", "preview", "photos", "forget"]),
    fields=st.dictionaries(
        st.sampled_from(FIELDS.split()), st.sampled_from(WORDS) | st.text(max_size=8), max_size=2
    ),
)
def test_no_fields_make_the_server_fail(client, route, fields):
    data = {"method": "lc", **fields}
    assert_answered(client.post(f"/api/{route}", files={"file": SMALL}, data=data))


@pytest.fixture(scope="module")
def token(client, sam_weights):
    return client.post("/api/photos", files={"file": SMALL}).json()["photo"]


@settings(max_examples=100)
@given(
    asked=st.tuples(
        st.just("preview"),
        st.fixed_dictionaries(
            {"show": st.sampled_from(["photo", "map", "draft", "matte"])},
            optional={"side": NUMBERS, "format": st.sampled_from(["jpeg", "webp", "avif"])},
        ),
    )
    | st.tuples(
        st.just("crop"),
        st.fixed_dictionaries(
            {"window": BOXES}, optional={"pad": st.just("blur"), "size": st.just("9x4")}
        ),
    ),
    points=st.dictionaries(st.sampled_from(["at", "add", "remove"]), PLACES, max_size=1)
    | st.fixed_dictionaries({"box": BOXES}),
    pictures=st.dictionaries(st.sampled_from(["masks", "strokes"]), PICTURES, max_size=1),
)
def test_no_fix_of_a_kept_photo_makes_the_server_fail(client, token, asked, points, pictures):
    route, fields = asked
    files = {"photo": (None, token), **pictures}
    assert_answered(client.post(f"/api/{route}", files=files, data={**fields, **points}))
