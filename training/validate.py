"""Score the fitted files of manifest.toml on held-out pairs, and print their new entries."""

import hashlib
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import popout
from popout.evaluation import score_map, summarise
from training import duts

PACKAGE = Path(__file__).parents[1] / "src" / "popout"


def manifest() -> dict[str, dict[str, Any]]:
    """The entry of each fitted file, by its path in the package."""
    return tomllib.loads(Path(__file__).with_name("manifest.toml").read_text("utf-8"))


def checksum(name: str) -> str:
    return hashlib.sha256((PACKAGE / name).read_bytes()).hexdigest()[:16]


def validation(settings: Mapping[str, Any], pairs: Sequence[duts.Pair]) -> str:
    pipeline = popout.Pipeline(**settings)
    examples = (pair.load() for pair in pairs)
    scores = summarise(score_map(pipeline(rgb).map, mask > 127) for rgb, mask in examples)
    return (
        f"S {scores.s_measure:.3f}, MAE {scores.mae:.3f} and max F {scores.max_f:.3f} "
        f"on {len(pairs)} held-out pairs of DUTS-TR"
    )


def main() -> None:
    entries = {name: entry for name, entry in manifest().items() if "pipeline" in entry}
    parser = duts.parser(__doc__, stride=4)
    parser.add_argument("--files", nargs="+", choices=entries, default=[*entries])
    arguments = parser.parse_args()
    pairs = duts.split(arguments.duts)[1][:: arguments.stride]
    for name in arguments.files:
        score = validation(entries[name]["pipeline"], pairs)
        print(f'["{name}"]\nvalidation = "{score}"\nsha256 = "{checksum(name)}"\n')


if __name__ == "__main__":
    main()
