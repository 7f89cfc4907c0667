import csv
import json
import sys
from pathlib import Path

import pytest

from popout.evaluation import evaluate


@pytest.fixture
def run(save, popout_command, disc, saliency, mask):
    """Runs `popout eval` beside two folders of maps; gives its status, output and errors."""
    save(disc[0], "photos/a.jpg", "photos/b.jpg")
    save(mask, "masks/a.png", "masks/b.png", "perfect/a.png", "perfect/b.png")
    save(saliency, "fair/a.png", "fair/b.png")
    return lambda *arguments: popout_command("eval", *arguments, "--masks", "masks")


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
    assert output.splitlines()[1].startswith(r"@[red]x\x1b[2J\n ")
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


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--report", "fair/a.png"], "no picture or model"),
        (["--latex", "mine.popout"], "no picture or model"),
        (["--markdown", "masks"], "plain file"),
        (["--csv", "masks/a.png/scores.csv"], "is no writable folder"),
        (["--plots", "holiday/time.png"], "is no writable folder"),
        (["--csv", "x" * 300], "too long"),
        (["--csv", "scores", "--latex", "./scores"], "a file each"),
        (["--plots", "fair"], "outside fair"),
        (["--plots", "masks/plots"], "outside masks"),
        (["--plots", "holiday"], "not popout's plot"),
    ],
)
def test_a_harmful_destination_is_refused_before_scoring(
    run, save, contents, mask, arguments, message
):
    save(mask, "holiday/time.png")
    before = contents()
    status, output, errors = run("fair", *arguments)
    assert (status, output, contents()) == (2, "", before)
    assert message in errors


@pytest.mark.parametrize(("option", "module"), [("--report", "jinja2"), ("--plots", "matplotlib")])
def test_a_missing_extra_is_named_and_tables_need_none(run, monkeypatch, option, module):
    monkeypatch.setitem(sys.modules, module, None)
    status, output, errors = run("fair", option, "out")
    assert (status, output) == (1, "")
    assert errors == f'popout: {option} needs {module}: pip install "popout[report]"\n'
    assert run("fair", "--markdown", "t.md", "--latex", "t.tex", "--csv", "t.csv")[0] == 0


def test_markdown_and_latex_hold_the_table_with_the_best_in_bold(run):
    _, output, _ = run("fair", "perfect", "--markdown", "t.md", "--latex", "t.tex")
    fair = output.splitlines()[1].split()
    markdown, latex = (Path(name).read_text().splitlines() for name in ("t.md", "t.tex"))
    assert markdown[2] == f"| {' | '.join(fair)} |"
    assert markdown[3].startswith("| perfect | 2 | **1.000** |")
    assert "| **0.000** |" in markdown[3]
    assert latex[0] == r"\begin{tabular}{l" + "r" * (len(fair) - 1) + "}"
    assert latex[4] == " & ".join(fair) + r" \\"
    assert latex[5].startswith(r"perfect & 2 & \textbf{1.000} &")


def test_names_stay_text_in_markdown_and_latex(run, save, mask):
    folder = r"[a]|<b>*c_$d$%&\e"
    save(mask, f"{folder}/a.png", f"{folder}/b.png")
    run(folder, "--markdown", "t.md", "--latex", "t.tex")
    assert r"| \[a\]\|\<b\>\*c\_\$d\$%\&\\e |" in Path("t.md").read_text()
    escaped = r"{[}a{]}\textbar{}\textless{}b\textgreater{}{*}c\_\$d\$\%\&\textbackslash{}e &"
    assert escaped in Path("t.tex").read_text()


def test_a_retouched_plot_is_replaced_only_by_force(run):
    assert run("fair", "--plots", "plots")[0] == 0
    Path("plots/.popout-plots").unlink()  # As the first release left its folders.
    assert run("perfect", "--plots", "plots")[0] == 0
    plot = Path("plots/f-measure.svg")
    retouched = plot.read_bytes() + b"<!-- mine -->"
    plot.write_bytes(retouched)
    status, _, errors = run("fair", "--plots", "plots")
    assert (status, plot.read_bytes()) == (2, retouched)
    assert "f-measure.svg: was changed" in errors
    assert run("fair", "--plots", "plots", "--force")[0] == 0
    assert plot.read_bytes() != retouched
