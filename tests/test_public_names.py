"""A programmer at the prompt needs no manual: every public name explains itself."""

import doctest
import inspect
import re
import typing
from importlib.metadata import version
from pathlib import Path

import pytest

import popout
from popout.detectors import Method, method_names
from popout.networks.hardware import PROVIDERS
from popout.parameters import PRESETS

EXPORTS = {name: getattr(popout, name) for name in popout.__all__}
ERRORS = {name for name in EXPORTS if name.endswith("Error")}
CLASSES = {name: each for name, each in EXPORTS.items() if inspect.isclass(each)}
MEMBERS = {
    f"{name}.{member}": getattr(kind, member)
    for name, kind in CLASSES.items()
    for member in vars(kind)
    if not member.startswith("_") or member == "__call__"
}
PROPERTIES = {name: each.fget for name, each in MEMBERS.items() if isinstance(each, property)}
CALLS = {name: each for name, each in (EXPORTS | MEMBERS).items() if inspect.isroutine(each)}
CALLS["Pipeline"] = popout.Pipeline
NEVER_RAISE = {"Box.scaled", "Subject.mask"}


def hints_of(call):
    return typing.get_type_hints(call.__init__ if inspect.isclass(call) else call)


def sections_of(call):
    _, *parts = re.split(r"(?m)^(\w+)\n-{3,}\n", inspect.getdoc(call) or "")
    return dict(zip(parts[::2], parts[1::2], strict=True))


def leaves_of(hint):
    """The types and literal values that an annotation is made of."""
    arguments = hint if isinstance(hint, list) else typing.get_args(hint)
    return [leaf for each in arguments for leaf in leaves_of(each)] if arguments else [hint]


@pytest.mark.parametrize("name", CALLS)
def test_a_call_tells_its_parameters_result_and_errors(name):
    call, sections = CALLS[name], sections_of(CALLS[name])
    parameters = inspect.signature(call).parameters.keys() - {"self"}
    entries = re.findall(r"(?m)^\**(\w[\w, ]*?)(?: :.*)?$", sections.get("Parameters", ""))
    assert {word for entry in entries for word in entry.split(", ")} == parameters
    assert ("Returns" in sections) == (hints_of(call)["return"] is not type(None))
    assert "Raises" in sections or not parameters or name in NEVER_RAISE
    if parameters & {"image", "images", "background"}:
        assert "RGB" in sections["Parameters"]


@pytest.mark.parametrize("name", [*PROPERTIES, *sorted(ERRORS)])
def test_a_property_or_error_says_what_it_is(name):
    owner, _, member = name.partition(".")
    listed = member and re.search(rf"(?m)^[\w, ]*\b{member}\b", inspect.getdoc(EXPORTS[owner]))
    assert (PROPERTIES | EXPORTS)[name].__doc__ or listed


@pytest.mark.parametrize("name", ["popout", *sorted((EXPORTS | CALLS).keys() - ERRORS)])
def test_the_example_runs(name, monkeypatch, request):
    if name in ("Subject.select", "Subject.edit"):
        request.getfixturevalue("sam_weights")
    monkeypatch.chdir(Path(__file__).parents[1])
    text = inspect.getdoc((EXPORTS | CALLS).get(name, popout))
    examples = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert attempted
    assert not failed


@pytest.mark.parametrize("name", [*CALLS, *PROPERTIES])
def test_what_is_returned_can_be_imported_from_popout(name):
    for leaf in leaves_of(hints_of((CALLS | PROPERTIES)[name])["return"]):
        if getattr(leaf, "__module__", "").startswith("popout"):
            assert leaf in CLASSES.values()


@pytest.mark.parametrize("name", CLASSES)
def test_the_type_hints_of_a_class_resolve(name):
    hints = typing.get_type_hints(CLASSES[name]) | hints_of(CLASSES[name])
    assert not any(isinstance(hint, str | typing.ForwardRef) for hint in hints.values())


@pytest.mark.parametrize("name", CALLS)
def test_choices_are_literal_types_of_all_that_is_taken(name):
    known = {"preset": PRESETS, "device": PROVIDERS, "method": typing.get_args(Method)}
    hints = hints_of(CALLS[name])
    listed = re.findall(r"(?m)^(\w+) : \{(.*)\}", sections_of(CALLS[name]).get("Parameters", ""))
    choices = {parameter: re.findall(r"\w+", words) for parameter, words in listed}
    for parameter, words in (choices | known).items():
        if parameter in hints:
            assert {leaf for leaf in leaves_of(hints[parameter]) if type(leaf) is str} == {*words}


def test_every_method_that_editors_offer_exists():
    assert set(typing.get_args(Method)) <= set(method_names())


def test_the_version_is_that_of_the_installed_package():
    assert popout.__version__ == version("popout")
    assert "__version__" in dir(popout)
