import random

import numpy as np
import pytest

from knotbench.twodrna.packing import SLOTS, TILE, largest_canvas, pack


@pytest.mark.parametrize("seed", range(20))
def test_each_rna_is_placed_once_with_a_gap_at_every_level(seed):
    draw = random.Random(seed)
    longest = draw.choice([48, 500, 2_000, 5_000])
    lengths = [draw.randint(32, longest) for _ in range(draw.randint(1, 40))]
    down, across = largest_canvas(max(lengths))
    canvases = list(pack(lengths, down, across))
    assert sorted(member for placed in canvases for member in placed.members) == list(range(len(lengths)))
    for members, corners, tiles in canvases:
        assert len(members) <= SLOTS
        assert len(tiles) <= down
        for slot, (member, (top, left)) in enumerate(zip(members, corners, strict=True)):
            # At the lowest level a tile is one cell.
            starts = TILE * np.arange((lengths[member] >> 4) + 1)
            own = tiles[np.ix_((top + starts) // TILE, (left + starts) // TILE)]
            wanted = np.broadcast_arrays(slot, starts[:, None], starts, lengths[member])
            assert np.array_equal(own, np.stack(wanted, -1))
