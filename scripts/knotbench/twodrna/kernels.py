# mypy: disable-error-code="no-untyped-def"
"""Triton kernels for the steps on a canvas that must know where each RNA's map ends.

Each program takes one tile, so it sees one RNA. At a level where tiles are SIDE cells a side, an image is
(down * SIDE, across * SIDE, C). Cells outside the maps are never read, and are written as zeros.
"""

import triton
import triton.language as tl

from knotbench.twodrna import maps, packing

TILE = tl.constexpr(packing.TILE)
EPSILON = tl.constexpr(maps.EPSILON)


@triton.jit
def _tile(tiles):
    """This tile's slot, first row and column in the RNA's map, and the RNA's length."""
    entry = tiles + 4 * (tl.program_id(1) * tl.num_programs(0) + tl.program_id(0))
    return tl.load(entry), tl.load(entry + 1), tl.load(entry + 2), tl.load(entry + 3)


@triton.jit
def _place(y, x, SIDE: tl.constexpr):
    """The index in the image of this tile's cell (y, x)."""
    row = tl.program_id(1).to(tl.int64) * SIDE + y
    return (row * tl.num_programs(0) + tl.program_id(0)) * SIDE + x


@triton.jit
def _cells(tiles, SIDE: tl.constexpr):
    """The slot, the map's size, and each cell's y and x in the tile and larger coordinate in the map."""
    slot, top, left, length = _tile(tiles)
    cell = tl.arange(0, SIDE * SIDE)[:, None]
    y, x = cell // SIDE, cell % SIDE
    return slot, length * SIDE // TILE, y, x, tl.maximum(top * SIDE // TILE + y, left * SIDE // TILE + x)


@triton.jit
def _load(pointer, mask):
    """In float32 at least."""
    value = tl.load(pointer, mask, other=0.0)
    if value.dtype != tl.float64:
        value = value.to(tl.float32)
    return value


@triton.jit
def _add(pointer, value, mask):
    tl.atomic_add(pointer, value, mask, sem="relaxed")


@triton.jit
def _used(size, channel, C: tl.constexpr):
    """No channel of an empty tile. Triton's interpreter would refuse a mask made with `& (size > 0)`."""
    return channel < tl.minimum(size, 1) * C


@triton.jit
def _means(sums, size, channel, C: tl.constexpr):
    """Of the two things whose sums over the map are here."""
    share = 1.0 / tl.maximum(size * size, 1).to(sums.dtype.element_ty)
    return _load(sums + channel, channel < C) * share, _load(sums + C + channel, channel < C) * share


@triton.jit
def _normed(x, sums, weight, bias, size, channel, C: tl.constexpr):
    """Standard scores, the same after weight and bias, and the slope of that in x."""
    mean, mean_square = _means(sums, size, channel, C)
    scale = tl.rsqrt(tl.maximum(mean_square - mean * mean, 0.0) + EPSILON)
    gain, standard = _load(weight + channel, channel < C), (x - mean) * scale
    return standard, standard * gain + _load(bias + channel, channel < C), gain * scale


@triton.jit
def moments(tiles, image, sums, SIDE: tl.constexpr, C: tl.constexpr, BLOCK: tl.constexpr):
    """Add up x and its square into `sums` (slots, 2, C)."""
    slot, size, y, x, reach = _cells(tiles, SIDE)
    channel = tl.arange(0, BLOCK)[None, :]
    if size > 0:
        value = _load(image + _place(y, x, SIDE) * C + channel, (reach < size) & (channel < C))
        _add(sums + slot * 2 * C + channel, tl.sum(value, 0, keep_dims=True), channel < C)
        _add(sums + slot * 2 * C + C + channel, tl.sum(value * value, 0, keep_dims=True), channel < C)


@triton.jit
def norm_relu(
    tiles, image, sums, weight, bias, out, SIDE: tl.constexpr, C: tl.constexpr, BLOCK: tl.constexpr
):
    slot, size, y, x, reach = _cells(tiles, SIDE)
    channel = tl.arange(0, BLOCK)[None, :]
    at, real = _place(y, x, SIDE) * C + channel, (reach < size) & (channel < C)
    _, normed, _ = _normed(_load(image + at, real), sums + slot * 2 * C, weight, bias, size, channel, C)
    tl.store(out + at, tl.where(real, tl.maximum(normed, 0.0, tl.PropagateNan.ALL), 0.0), channel < C)


@triton.jit
def norm_relu_backward(
    tiles, image, sums, weight, bias, gradient, gradient_sums, out,
    SIDE: tl.constexpr, C: tl.constexpr, BLOCK: tl.constexpr,
):  # fmt: skip
    """With no `out`, add up the gradients of bias and weight by slot. Then, with it, write the image's."""
    slot, size, y, x, reach = _cells(tiles, SIDE)
    channel = tl.arange(0, BLOCK)[None, :]
    at, real = _place(y, x, SIDE) * C + channel, (reach < size) & (channel < C)
    value, passed = _load(image + at, real), _load(gradient + at, real)
    standard, normed, slope = _normed(value, sums + slot * 2 * C, weight, bias, size, channel, C)
    passed = tl.where(normed > 0, passed, 0.0)
    gradient_sums += slot * 2 * C
    if out is None:
        used = _used(size, channel, C)
        _add(gradient_sums + channel, tl.sum(passed, 0, keep_dims=True), used)
        _add(gradient_sums + C + channel, tl.sum(passed * standard, 0, keep_dims=True), used)
    else:
        mean, mean_product = _means(gradient_sums, size, channel, C)
        tl.store(
            out + at, tl.where(real, slope * (passed - mean - standard * mean_product), 0.0), channel < C
        )


@triton.jit
def pool(tiles, image, gradient, joined, out, SIDE: tl.constexpr, C: tl.constexpr, BLOCK: tl.constexpr):
    """SIDE is the pooled level's. Given gradients, write the image's instead of the maxima.

    The first maximum gets the pooled `gradient`, and each cell adds its own from `joined`'s 2C channels.
    """
    _, size, y, x, reach = _cells(tiles, SIDE)
    channel = tl.arange(0, BLOCK)[None, :]
    at, real = _place(y, x, SIDE) * C + channel, (reach < size) & (channel < C)
    upper = _place(2 * y, 2 * x, 2 * SIDE) * C + channel
    lower = _place(2 * y + 1, 2 * x, 2 * SIDE) * C + channel
    a, b = _load(image + upper, real), _load(image + upper + C, real)
    c, d = _load(image + lower, real), _load(image + lower + C, real)
    most = tl.maximum(tl.maximum(a, b), tl.maximum(c, d))
    if gradient is None:
        tl.store(out + at, most, channel < C)
    else:
        passed = _load(gradient + at, real)
        first = tl.where(a == most, 0, tl.where(b == most, 1, tl.where(c == most, 2, 3)))
        for corner in tl.static_range(4):
            place = _place(2 * y + corner // 2, 2 * x + corner % 2, 2 * SIDE)
            own = _load(joined + place * 2 * C + channel, channel < C)
            tl.store(out + place * C + channel, own + tl.where(first == corner, passed, 0.0), channel < C)


@triton.jit
def join(tiles, skip, grown, bias, out, SIDE: tl.constexpr, C: tl.constexpr, BLOCK: tl.constexpr):
    _, size, y, x, reach = _cells(tiles, SIDE)
    channel, place = tl.arange(0, BLOCK)[None, :], _place(y, x, SIDE)
    kept = (reach < size // 2 * 2) & (channel < C)
    left = _load(skip + place * C + channel, (reach < size) & (channel < C))
    right = _load(grown + place * C + channel, kept) + _load(bias + channel, channel < C)
    tl.store(out + place * 2 * C + channel, left, channel < C)
    tl.store(out + place * 2 * C + C + channel, tl.where(kept, right, 0.0), channel < C)


@triton.jit
def join_backward(
    tiles, gradient, grown, bias_sums, SIDE: tl.constexpr, C: tl.constexpr, BLOCK: tl.constexpr
):
    """Write the gradient of `grown`, and add up the bias's by slot."""
    slot, size, y, x, reach = _cells(tiles, SIDE)
    channel, place = tl.arange(0, BLOCK)[None, :], _place(y, x, SIDE)
    passed = _load(gradient + place * 2 * C + C + channel, (reach < size // 2 * 2) & (channel < C))
    tl.store(grown + place * C + channel, passed, channel < C)
    _add(bias_sums + slot * C + channel, tl.sum(passed, 0, keep_dims=True), _used(size, channel, C))


@triton.jit
def _exists(base, length):
    return (base >= 0) & (base < length)


@triton.jit(do_not_specialize=["padded"])
def spread(
    tiles, rows, columns, padded, image,
    BACKWARD: tl.constexpr, SIDE: tl.constexpr, C: tl.constexpr, BLOCK: tl.constexpr,
):  # fmt: skip
    """From `rows` and `columns` (slots, padded, 3, C) to the image, or from its gradient to theirs."""
    slot, top, left, length = _tile(tiles)
    y, x = tl.arange(0, SIDE)[:, None, None], tl.arange(0, SIDE)[None, :, None]
    channel = tl.arange(0, BLOCK)[None, None, :]
    i, j = top + y, left + x
    real_row, real_column = (i < length) & (channel < C), (j < length) & (channel < C)
    rows += (slot * padded + i) * 3 * C + channel
    columns += (slot * padded + j) * 3 * C + channel
    image += _place(y, x, SIDE) * C + channel
    if BACKWARD:
        passed = _load(image, real_row & real_column)
        for k in tl.static_range(3):
            along = tl.sum(tl.where(_exists(j + k - 1, length), passed, 0.0), 1, keep_dims=True)
            down = tl.sum(tl.where(_exists(i + k - 1, length), passed, 0.0), 0, keep_dims=True)
            _add(rows + k * C, along, real_row)
            _add(columns + k * C, down, real_column)
    else:
        value = tl.zeros((SIDE, SIDE, BLOCK), tl.float32)
        for k in tl.static_range(3):
            value += tl.where(_exists(j + k - 1, length), _load(rows + k * C, real_row), 0.0)
            value += tl.where(_exists(i + k - 1, length), _load(columns + k * C, real_column), 0.0)
        tl.store(image, tl.where(real_row & real_column, value, 0.0), channel < C)
