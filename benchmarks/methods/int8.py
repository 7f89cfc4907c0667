"""What int8 costs `best` in S-measure and MAE, on held-out pairs of DUTS-TR."""

import popout
from benchmarks.markdown import print_table
from popout.detectors.best import Best
from popout.networks import hub
from popout.networks.dinov2 import Dinov2
from popout.networks.hardware import Hardware
from popout.networks.shipped import shipped_network
from training import duts

PAIR_STRIDE = 4


def main() -> None:
    folder = duts.parser(__doc__).parse_args().duts
    pairs = duts.split(folder)[1][::PAIR_STRIDE]
    scenes, masks = zip(*(pair.scene() for pair in pairs), strict=True)
    head, rows = shipped_network(Best.name, Hardware()), []
    for name, int8 in (("float32", False), ("int8", True)):
        backbone = Dinov2(hub.DINOV2.path(), Hardware(), int8)
        scores = popout.evaluate([Best().saliency(backbone, head, one) for one in scenes], masks)
        rows.append([name, len(pairs), f"{scores.s_measure:.4f}", f"{scores.mae:.4f}"])
    print_table(["DINOv2", "Photos", "S", "MAE"], rows)


if __name__ == "__main__":
    main()
