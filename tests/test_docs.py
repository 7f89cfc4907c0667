"""The manual: its examples run, and its links lead somewhere. CONTRIBUTING.md gives the rules."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import typer
from PIL import Image

import popout
from popout.cli import application, main
from tests.server.conftest import running

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
)
FENCE = re.compile(r"^( *)```(\w*)(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
SERVER = "http://127.0.0.1:8000"

# What the examples may name, besides examples/ and whatever their own page has made.
PHOTO_FOLDERS = ("photos", "more-photos", "new")
MASK_FOLDERS = ("masks", "more-masks")
MAP_FOLDERS = ("maps", "their-maps", "rc", "ft")
MODELS = ("my.popout", "polyps.popout")


class Example(NamedTuple):
    language: str
    code: str
    runs: bool

    @property
    def lines(self):
        """A shell example's command lines."""
        lines = self.code.replace("\\\n", " ").splitlines()
        if self.language == "console":
            return [line[2:] for line in lines if line.startswith("$ ")]
        return [line for line in lines if shlex.split(line, comments=True)]


def examples_of(page):
    return [
        Example(language, re.sub(f"(?m)^{indent}", "", code), "no-run" not in marks)
        for indent, language, marks, code in FENCE.findall((ROOT / page).read_text("utf-8"))
        if language in ("python", "sh", "console")
    ]


def commands_of(line):
    """The words of each command in a line, without its variables and redirections."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands = [[]]
    for word in lexer:
        if word in ("&&", "|", ";", "&"):
            commands.append([])
        elif word in ("<", ">", ">>"):
            next(lexer)
        elif commands[-1] or not re.match(r"\w+=", word):
            commands[-1].append(word)
    return [words for words in commands if words]


def pages_where(test):
    return [page for page in PAGES if any(map(test, examples_of(page)))]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name in (*PHOTO_FOLDERS, *MASK_FOLDERS, *MAP_FOLDERS):
        (folder / name).mkdir()
    for path in (ROOT / "examples").glob("*.jpg"):
        photo = Image.open(path).reduce(4)
        subject = popout.detect(photo)
        for names, picture, suffix in (
            (PHOTO_FOLDERS, photo, ".jpg"),
            (MASK_FOLDERS, subject.mask_image(), ".png"),
            (MAP_FOLDERS, subject.map_image(), ".png"),
        ):
            for name in names:
                picture.save(folder / name / (path.stem + suffix))
    photo.save(folder / "new.jpg")
    for name in MODELS:
        shutil.copy(ROOT / "tests/learning/version-1/gist.popout", folder / name)
    return folder


@pytest.fixture
def workplace(prepared, tmp_path, monkeypatch, restored_threads):
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "work"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def server():
    with running() as address:
        yield address


def assert_harmless(example):
    """A forgotten mark must not install anything, start a server or reach another machine."""
    code = re.sub(r"(?m)^#.*", "", example.code)
    advice = f"mark this block no-run:\n{example.code}"
    assert not re.search(r"://|--scheduler|popout serve", code.replace(SERVER, "")), advice
    for line in example.lines if example.language != "python" else ():
        for words in commands_of(line):
            assert words[0] == "popout" or (words[0] == "curl" and SERVER in line), advice


def run_line(line):
    words = shlex.split(line, comments=True)
    if words[0] == "popout" and commands_of(line) == [words]:  # Quicker than through a shell.
        with pytest.raises(SystemExit) as stop:
            main(words[1:])
        assert not stop.value.code, line
    else:
        subprocess.run(["bash", "-eo", "pipefail", "-c", line], check=True, timeout=120)


@pytest.mark.parametrize("page", pages_where(lambda example: example.runs))
def test_examples_run(page, workplace, request):
    examples = [example for example in examples_of(page) if example.runs]
    for example in examples:
        assert_harmless(example)
    if any(re.search(r"\b(best|learn)\b", example.code) for example in examples):
        request.getfixturevalue("dinov2_weights")
    if any(re.search(r"--(at|box|remove) |\.(select|edit)\(", each.code) for each in examples):
        request.getfixturevalue("sam_weights")
    for name in MODELS:  # A page that learns a model afresh starts without it.
        if any(re.search(rf"learn (?!.*--add).*-o {name}", example.code) for example in examples):
            Path(name).unlink()
    for name in MAP_FOLDERS:  # Likewise, a page that writes maps starts without others' there.
        if any(re.search(rf"popout detect .*-o {name}\b", example.code) for example in examples):
            shutil.rmtree(name)
    names = {"__name__": "__main__"}
    for example in examples:
        if SERVER in example.code:
            address = request.getfixturevalue("server")
            example = example._replace(code=example.code.replace(SERVER, address))
        if example.language == "python":
            exec(compile(example.code, page + " (example)", "exec"), names)
        else:
            for line in example.lines:
                run_line(line)


@pytest.mark.parametrize("page", pages_where(lambda example: not example.runs))
def test_examples_that_cannot_run_still_parse(page):
    subcommands = typer.main.get_command(application()).commands
    for example in examples_of(page):
        if example.language == "python":
            compile(example.code, page, "exec")
        elif not example.runs:
            for line in example.lines:
                for program, *words in commands_of(re.sub(r"xargs .*?(?=popout )", "", line)):
                    if Path(program).name == "popout" and not {"--help", "--version"} & {*words}:
                        subcommands[words[0]].make_context(words[0], words[1:])
                    elif words[:1] == ["-m"] and re.match(r"benchmarks|training", words[1]):
                        module = ROOT / words[1].replace(".", "/")
                        assert module.is_dir() or module.with_suffix(".py").exists(), line


def test_the_example_detector_is_found_and_keeps_the_contract(tmp_path):
    [code] = [each.code for each in examples_of("CONTRIBUTING.md") if "class Rim" in each.code]
    package = shutil.copytree(Path(popout.__file__).parent, tmp_path / "popout")
    (package / "detectors/rim.py").write_text(code)
    contract = ["tests/detectors/test_contract.py", "-k", "rim", "-p", "no:cacheprovider"]
    # pytest fails if -k selects nothing.
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *contract],
        cwd=ROOT,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        check=True,
    )


def prose_of(path):
    return FENCE.sub("", path.read_text("utf-8"))


def anchors_of(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    source, broken = ROOT / page, []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose_of(source)):
        name, _, anchor = link.partition("#")
        target = source.parent / name if name else source
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []


def test_no_command_needs_single_quotes_which_cmd_exe_lacks():
    lines = [line for page in PAGES for each in examples_of(page) for line in each.code.split("\n")]
    quoted = [line for line in lines if re.search(r"^(popout|pip|curl) [^#\"]* '", line)]
    for path in [*(ROOT / page for page in PAGES), *ROOT.glob("src/**/*.py")]:
        quoted += re.findall(r"pip install '.*", path.read_text("utf-8"))
    assert not quoted
