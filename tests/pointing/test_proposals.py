"""The blending of proposals, which needs no network."""

from types import SimpleNamespace

import numpy as np

from popout.outputs.grid import Grid
from popout.pointing.proposals import Candidates, Outcome, Proposal

GRID = Grid.whole((100, 40))


def blended_width(widths, merits):
    """Of proposals that each hold so many columns from the left."""
    columns = np.tile(np.arange(100, dtype=np.float32) + 0.5, (40, 1))
    view = SimpleNamespace(rough=GRID)

    def outcome(proposal, grid):
        log_odds = proposal.on(grid, view)
        return Outcome(log_odds, log_odds > 0, 0)

    proposals = [Proposal(width - columns) for width in widths]
    candidates = Candidates("select", view, proposals, outcome, 0 * columns, None)
    return candidates.blended(np.array(merits), GRID).part[20].sum()


def test_readings_of_one_thing_meet_halfway():
    assert blended_width([60, 64], [0.9, 0.9]) == 62


def test_a_much_worse_reading_has_no_say():
    assert blended_width([60, 64], [0.9, 0.7]) == 60


def test_a_reading_with_a_neighbour_leaves_no_scrap_of_it():
    assert blended_width([60, 78], [0.9, 0.89]) == 60


def test_a_chequerboard_of_doubt_is_smoothed_but_a_thin_sure_line_is_not():
    rows, columns = np.indices((40, 100))
    log_odds = np.where((rows + columns) % 2, 0.5, -1.5).astype(np.float32)
    log_odds[:, 50:] = -10
    log_odds[:, 75:77] = 10
    inside = Proposal(log_odds).smoothed().log_odds > 0
    assert not inside[:, :40].any()
    assert inside[:, 75:77].all()
