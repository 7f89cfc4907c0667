"""Print what manifest.toml needs after a refit: checksums, and scores on held-out pairs.

A file whose entry names no pipeline is scored by the command in its entry instead.
"""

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
    entries = manifest()
    parser = duts.parser(__doc__, stride=4)
    parser.add_argument("--files", nargs="+", choices=entries, default=[*entries])
    arguments = parser.parse_args()
    pairs = duts.split(arguments.duts)[1][:: arguments.stride]
    for name in arguments.files:
        print(f'["{name}"]')
        if "pipeline" in entries[name]:
            print(f'validation = "{validation(entries[name]["pipeline"], pairs)}"')
        print(f'sha256 = "{checksum(name)}"\n')


if __name__ == "__main__":
    main()
