"""Placing several RNAs' square maps on one canvas, so that a GPU convolves them all in one call."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotbench.twodrna.maps import DEPTH

TILE = 1 << DEPTH
"""Cells a side. Maps start at whole tiles, so no pooling mixes two of them."""
SLOTS = 16
"""The most RNAs on a canvas."""
# In tiles. This width wasted the least on ArchiveII's training batches, and the area bounds the memory.
ACROSS = 56
MAX_AREA = ACROSS * 160
ROW_STEP = 8
"""Heights are rounded up to this, since each shape costs set-up time."""


class Placed(NamedTuple):
    """Which RNAs are on a canvas, and the top left cell of each.

    `tiles` (down, across, 4) gives each tile's slot, its first row and column in that RNA's map, and the
    RNA's length. An empty tile is all zeros.
    """

    members: Sequence[int]
    corners: list[tuple[int, int]]
    tiles: NDArray[np.int32]


def side_of(length: int) -> int:
    """In tiles, with room for the zeros that a convolution reads past the edge, even at the lowest level."""
    return length // TILE + 1


def _rounded(rows: int) -> int:
    return -(-rows // ROW_STEP) * ROW_STEP


def largest_canvas(longest: int) -> tuple[int, int]:
    """Tiles down and across, for RNAs up to this length."""
    side = _rounded(side_of(longest))
    across = max(ACROSS, side)
    return max(_rounded(MAX_AREA // across), side), across


def _place(members: Sequence[int], lengths: Sequence[int], across: int) -> Placed:
    """Each square in turn goes as high as it can, and then as far left."""
    skyline, corners = [0] * across, []
    for member in members:
        side = side_of(lengths[member])
        edges = (x for x in range(across - side + 1) if x == 0 or skyline[x] != skyline[x - 1])
        top, left = min((max(skyline[x : x + side]), x) for x in edges)
        skyline[left : left + side] = [top + side] * side
        corners.append((top, left))

    tiles = np.zeros((_rounded(max(skyline)), across, 4), np.int32)
    for slot, (member, (top, left)) in enumerate(zip(members, corners, strict=True)):
        side = side_of(lengths[member])
        square, starts = tiles[top : top + side, left : left + side], TILE * np.arange(side)
        square[..., 0], square[..., 3] = slot, lengths[member]
        square[..., 1], square[..., 2] = starts[:, None], starts
    return Placed(members, [(TILE * top, TILE * left) for top, left in corners], tiles)


def pack(lengths: Sequence[int], down: int, across: int) -> Iterator[Placed]:
    """Canvases of this width and at most this height that hold each RNA once, the longest first."""
    waiting = sorted(range(len(lengths)), key=lambda member: -lengths[member])
    while waiting:
        placed = _place(waiting[:SLOTS], lengths, across)
        while len(placed.tiles) > down and len(placed.members) > 1:
            placed = _place(placed.members[: len(placed.members) // 2], lengths, across)
        yield placed
        del waiting[: len(placed.members)]
