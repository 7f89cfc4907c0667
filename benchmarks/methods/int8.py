"""What int8 costs `best` in S-measure and MAE, on held-out pairs of DUTS-TR."""

from unittest.mock import patch

import popout
from benchmarks.markdown import print_table
from popout.detectors.best import Best
from popout.networks import hub
from popout.networks.dinov2 import Dinov2
from popout.networks.hardware import Hardware
from training import duts

PAIR_STRIDE = 4


def main() -> None:
    folder = duts.parser(__doc__).parse_args().duts
    pairs = duts.split(folder)[1][::PAIR_STRIDE]
    scenes, masks = zip(*(pair.scene() for pair in pairs), strict=True)
    rows = []
    for name, int8 in (("float32", False), ("int8", True)):
        backbone = Dinov2(hub.DINOV2.path(), Hardware(), int8)
        # No setting offers float32 on a CPU.
        with patch("popout.detectors.best.load_dinov2", return_value=backbone):
            prior = Best().load(Hardware())
        scores = popout.evaluate([*map(prior, scenes)], masks)
        rows.append([name, len(pairs), f"{scores.s_measure:.4f}", f"{scores.mae:.4f}"])
    print_table(["DINOv2", "Photos", "S", "MAE"], rows)


if __name__ == "__main__":
    main()
