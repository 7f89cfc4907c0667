"""How well `confidence` ranks masks by their IoU, and what the list of doubtful files catches.

Run: python -m benchmarks.cutouts.confidence
"""

import numpy as np
from scipy.stats import spearmanr

import popout
from benchmarks import overlap
from benchmarks.labelled import labelled, parser_with_set
from benchmarks.markdown import print_table
from popout.io.masks import read_mask
from popout.outputs.confidence import DOUBTFUL_BELOW

BAD_IOU = 0.6


def main() -> None:
    arguments = parser_with_set(__doc__).parse_args()
    pipeline = popout.Pipeline(arguments.method)
    rows = []
    for photo, mask_path in labelled(arguments):
        subject = pipeline(photo)
        truth = read_mask(mask_path, subject.photo.size)
        rows.append((subject.confidence, overlap.iou(subject.mask(), truth), subject.found))
    confidence, iou, found = np.transpose(rows)
    doubtful, bad = confidence < DOUBTFUL_BELOW, iou < BAD_IOU
    print_table(
        ["Measure", "Value"],
        [
            ["Rank correlation with IoU (Spearman)", spearmanr(confidence, iou).statistic],
            ["Found", f"{found.sum():.0f} of {len(rows)}"],
            ["Doubtful", f"{doubtful.sum()} of {len(rows)}"],
            ["Mean IoU of the doubtful", iou[doubtful].mean() if doubtful.any() else "-"],
            ["Mean IoU of the others", iou[~doubtful].mean() if not doubtful.all() else "-"],
            [f"Doubtful, of IoU below {BAD_IOU}", f"{(doubtful & bad).sum()} of {bad.sum()}"],
        ],
    )


if __name__ == "__main__":
    main()
