import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import popout
import popout.scene
from popout.detectors.ft import FrequencyTuned
from popout.evaluation.comparison import compare
from popout.evaluation.contenders import contenders
from popout.io.masks import read_mask
from popout.io.pairing import pair


@pytest.fixture
def run(popout_command, small_set):
    return lambda *arguments: popout_command("compare", *small_set, "--timed", "1", *arguments)


@pytest.fixture
def segmentations(monkeypatch):
    """Gets an entry for each run of SLIC."""
    calls, slic = [], popout.scene.slic
    monkeypatch.setattr(popout.scene, "slic", lambda *given: calls.append(1) or slic(*given))
    return calls


def test_scores_are_those_of_detect_and_evaluate(run, small_set):
    status, output, errors = run("--method", "slsm", "ft", "--json", "--jobs", "2")
    entries = json.loads(output)
    assert (status, errors) == (0, "")
    assert [(entry["method"], entry["refined"]) for entry in entries] == [
        (method, refined) for method in ("slsm", "ft") for refined in (False, True)
    ]
    photos, masks = (sorted(Path(folder).iterdir()) for folder in small_set)
    for entry in entries:
        maps = [popout.detect(one, entry["method"], refine=entry["refined"]).map for one in photos]
        assert popout.evaluate(maps, masks, photos).as_dict().items() <= entry.items()
        assert "milliseconds" in entry


def test_usage_names_only_the_two_arguments(popout_command):
    usage = popout_command("compare", "--help")[1].splitlines()[0]
    assert usage.lower().rstrip("}").endswith("masks")


def test_table_and_csv(run):
    _, output, _ = run("-m", "ft", "-m", "ft", "--csv", "scores.csv")
    assert [line[:11].strip() for line in output.splitlines()] == ["method", "ft", "ft + refine"]
    rows = list(csv.reader(Path("scores.csv").read_text().splitlines()))
    assert rows[0][:3] == ["method", "refined", "name"]
    assert [row[:3] for row in rows[1:]] == [["ft", on, f"{n}.jpg"] for on in "01" for n in "abc"]


def test_a_prior_is_computed_once_for_each_photo(small_set, monkeypatch):
    calls, saliency = [], FrequencyTuned.saliency
    monkeypatch.setattr(FrequencyTuned, "saliency", lambda *one: calls.append(1) or saliency(*one))
    without, refined = compare(pair(*small_set), contenders(["ft"]))
    assert len(calls) == 3
    assert without.evaluation != refined.evaluation
    assert without.milliseconds is None


def test_features_are_shared_in_scoring_but_not_in_timing(small_set, segmentations):
    def compared(methods, timed):
        segmentations.clear()
        chosen = contenders(methods, refine=False)
        return compare(pair(*small_set)[:1], chosen, timed=timed, clock=lambda: len(segmentations))

    compared(["bcsm"], timed=0)
    of_one_method = len(segmentations)
    compared(["bcsm", "transfer"], timed=0)
    assert len(segmentations) == of_one_method > 0
    # This clock counts a second for each segmentation.
    times = [entry.milliseconds for entry in compared(["bcsm", "transfer"], timed=5)]
    assert times == [1000 * of_one_method] * 2


def test_the_paper_preset_alone_compares_the_papers_method():
    chosen = [(one.name, one.pipeline.refiner is not None) for one in contenders(preset="paper")]
    assert chosen == [("transfer", False), ("transfer", True)]


def test_a_parameter_reaches_only_those_that_have_it():
    parameters = {"blur": "5", "windows": "7", "texture": "false"}
    ft, ft_refined, slsm, _ = (
        one.pipeline for one in contenders(["ft", "slsm"], preset="paper", parameters=parameters)
    )
    assert (ft.detector.blur, ft.refiner, ft_refined.refiner.texture) == (5, None, False)
    assert (slsm.detector.windows, slsm.detector.descriptor) == (7, "gist")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "ft", "transfre"], "did you mean 'transfer'"),
        (["ft"], "methods follow --method"),
        (["-m", "ft", "--set", "blurr=1"], "did you mean 'blur'"),
        (["-m", "ft", "--no-refine", "--set", "texture=false"], "refinement, which is off"),
        (["-m", "ft", "--csv", "set/masks/a.png"], "no picture"),
        (["-m", "ft", "--plots", "set/images/plots"], "outside set/images"),
    ],
)
def test_misuse_gets_one_line(run, arguments, message):
    status, output, errors = run(*arguments)
    assert (status, output, len(errors.splitlines())) == (2, "", 1)
    assert message in errors


def test_a_bad_pair_is_named_and_left_out_for_every_method(run, small_set):
    Path("set/images/a.jpg").write_text("no picture")
    Image.new("L", (10, 100)).save("set/masks/b.png")
    status, output, errors = run("-m", "ft", "--json")
    assert (status, [entry["count"] for entry in json.loads(output)]) == (1, [1, 1])
    assert all(part in errors for part in ("a.jpg", "b.png", "aspect ratio", "2 of 3"))
    with pytest.raises(popout.InputError, match=r"a\.jpg"):
        compare(pair(*small_set), contenders(["ft"]))


def test_a_mask_of_another_size(save, disc):
    photo, mask = disc
    save(photo, "a.png")
    save(mask[::2, ::2], "a_mask.png")
    (entry,) = compare(pair("a.png", "a_mask.png"), contenders(["ft"], refine=False))
    assert entry.evaluation.dice > 0.95


def test_a_model_takes_part_with_its_own_threshold(run, small_set):
    model = popout.learn(*small_set, descriptor="gist", detail=8)
    model.save("discs")
    _, output, _ = run("-m", "ft", "--model", "discs", "--no-refine", "--json")
    ft, learned = json.loads(output)
    assert (ft["method"], learned["method"]) == ("ft", "discs")
    dice = []
    for one in pair(*small_set):
        found = popout.detect(one.first, model="discs", refine=False).mask()
        truth = read_mask(one.second)
        dice.append(2 * (found & truth).sum() / (found.sum() + truth.sum()))
    assert learned["mask_dice"] == pytest.approx(np.mean(dice))
    assert "would replace an input" in run("--model", "discs", "--csv", "discs")[2]
