import csv
import json
from pathlib import Path

import pytest

from popout.cli import main
from popout.evaluation import evaluate


@pytest.fixture
def run(save, capsys, disc, saliency, mask):
    """Runs `popout eval` beside two folders of maps; gives its status, output and errors."""
    save(disc[0], "photos/a.jpg", "photos/b.jpg")
    save(mask, "masks/a.png", "masks/b.png", "perfect/a.png", "perfect/b.png")
    save(saliency, "fair/a.png", "fair/b.png")

    def ran(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["eval", *arguments, "--masks", "masks"])
        return ended.value.code, *capsys.readouterr()

    return ran


def csv_rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_table_has_a_row_for_each_folder(run):
    status, output, errors = run("fair", "perfect")
    heading, fair, perfect = output.splitlines()
    assert (status, errors) == (0, "")
    assert "max F" in heading
    assert "seg F" not in heading
    assert fair.split()[:3] == ["fair", "2", f"{evaluate('fair', 'masks').max_f:.3f}"]
    assert perfect.split()[:3] == ["perfect", "2", "1.000"]


def test_json_has_every_measure_and_the_curves(run):
    _, output, _ = run("fair", "perfect", "--images", "photos", "--json")
    fair, perfect = json.loads(output)
    assert fair == {"maps": "fair", **evaluate("fair", "masks", "photos").as_dict()}
    assert {"max_f", "mean_f", "adaptive_f", "mae", "s_measure", "segment_f"} <= perfect.keys()
    assert {name: len(curve) for name, curve in fair["curves"].items()} == dict.fromkeys(
        ["precision", "recall", "f", "e", "f_of_means"], 256
    )


def test_csv_has_a_row_for_each_map(run):
    run("fair", "perfect", "--csv", "out/scores.csv")
    rows = csv_rows("out/scores.csv")
    assert [(row["maps"], row["name"]) for row in rows] == [
        (folder, name) for folder in ("fair", "perfect") for name in ("a.png", "b.png")
    ]
    assert float(rows[0]["mae"]) == pytest.approx(evaluate("fair", "masks").mae, abs=1e-6)


def test_names_stay_text(run, save, mask):
    folder = "@[red]x\x1b[2J\n"
    files = ["=1+1.png", "<script>.png", 'é, "猫".png']
    save(mask, *(f"{parent}/{file}" for parent in ("masks", folder) for file in files))
    status, output, _ = run(folder, "--subset", "--csv", "scores.csv")
    assert status == 0
    assert output.splitlines()[1].startswith(r"'@[red]x\x1b[2J\n'")
    rows = csv_rows("scores.csv")
    assert {row["maps"] for row in rows} == {f"'{folder}"}
    assert {row["name"] for row in rows} == {"'=1+1.png", *files[1:]}


@pytest.mark.parametrize("victim", ["masks/a.png", "photos/a.jpg", "map.dat"])
def test_csv_never_replaces_an_input_or_another_picture(run, victim):
    Path("map.dat").symlink_to("fair/a.png")
    before = Path(victim).read_bytes()
    status, _, errors = run("fair", "--csv", victim)
    assert (status, Path(victim).read_bytes()) == (2, before)
    assert victim in errors


def test_a_damaged_map_gets_one_line_and_leaves_the_earlier_csv(run):
    Path("scores.csv").write_text("earlier")
    Path("fair/b.png").write_bytes(Path("fair/b.png").read_bytes()[:200])
    status, output, errors = run("fair", "--csv", "scores.csv")
    assert (status, output, Path("scores.csv").read_text()) == (1, "", "earlier")
    assert len(errors.splitlines()) == 1
    assert "b.png" in errors
