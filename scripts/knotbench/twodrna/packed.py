"""Running 2dRNA on a GPU: a whole batch lies on one canvas, and a training step is one CUDA graph."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from knotbench.sparse import Sparse
from knotbench.training.device import mixed_precision
from knotbench.training.graphs import Graphed
from knotbench.training.lstm import tagging_losses
from knotbench.twodrna.canvas import Canvas
from knotbench.twodrna.examples import Batch, Example, bases_of, padded_bases, sparse_pairs
from knotbench.twodrna.network import Network, pair_losses, pair_probabilities
from knotbench.twodrna.packing import SLOTS, TILE, largest_canvas, pack, side_of


def _forward(network: Network, canvas: Canvas, bases: Tensor) -> tuple[Tensor, Tensor]:
    """Encodings and pair logits. The LSTM stays out of autocast, which would run it in float16."""
    encoded = network.encode(bases.to(network.unet.out.weight), canvas.lengths)
    within = torch.arange(bases.shape[1], device=encoded.device) < canvas.lengths[:, None]
    with mixed_precision(encoded.device):
        return encoded, network.unet(encoded * within[..., None], canvas)


def _backward(network: Network, share: Tensor, tiles: Tensor, *parts: Tensor) -> Tensor:
    """An empty slot's losses are zero."""
    batch = Batch(*parts)
    canvas = Canvas(tiles, batch.lengths)
    encoded, logits = _forward(network, canvas, batch.bases)
    with mixed_precision(encoded.device):
        symbol_losses = tagging_losses(network.tagger(encoded), batch.symbols)
    loss = (symbol_losses + pair_losses(logits.float(), batch.partners, canvas)).sum() * share
    loss.backward()
    return loss.detach()


class Packed:
    """To train, it must know the length of the `longest` example, which fixes the graphs' shapes."""

    def __init__(self, network: Network, longest: int = 0) -> None:
        self.network, self.device = network, network.unet.out.weight.device
        self.size, self.shape = TILE * side_of(longest), largest_canvas(longest)
        self.step: Callable[..., Tensor] = partial(_backward, network)
        self.gradients: list[tuple[Tensor, Tensor]] = []
        if longest and self.device.type == "cuda":
            self.step = Graphed(self.step, self.device)
            self.gradients = [(weight, torch.zeros_like(weight)) for weight in network.parameters()]
            self._attach_gradients()
            # With the largest canvas first, every later graph fits into its memory.
            nothing = torch.zeros(*self.shape, 4, dtype=torch.int32)
            self.step(torch.tensor(0.0), nothing, *Batch.of([], SLOTS, self.size))

    def _attach_gradients(self) -> None:
        """A graph adds to the tensors that it was recorded with, but `zero_grad` takes them off."""
        cleared = [(weight, gradient) for weight, gradient in self.gradients if weight.grad is None]
        if cleared:
            torch._foreach_zero_([gradient for _, gradient in cleared])
        for weight, gradient in cleared:
            weight.grad = gradient

    def backward(self, examples: Sequence[Example]) -> Tensor:
        """Add the gradient of the examples' mean loss, and return that loss without waiting for it."""
        self._attach_gradients()
        share, losses = torch.tensor(1 / len(examples)), []
        for placed in pack([len(example.bases) for example in examples], *self.shape):
            batch = Batch.of([examples[member] for member in placed.members], SLOTS, self.size)
            losses.append(self.step(share, torch.from_numpy(placed.tiles), *batch))
        return torch.stack(losses).sum()

    @torch.no_grad()
    def probabilities(self, sequences: Sequence[str]) -> list[Sparse]:
        rows, found = [bases_of(sequence) for sequence in sequences], {}
        lengths = [len(row) for row in rows]
        for members, corners, tiles in pack(lengths, *largest_canvas(max(lengths, default=0))):
            size = TILE * side_of(lengths[members[0]])
            bases, used = padded_bases([rows[member] for member in members], len(members), size)
            canvas = Canvas(torch.from_numpy(tiles).to(self.device), used.to(self.device))
            logits = _forward(self.network, canvas, bases)[1]
            image = pair_probabilities(logits, canvas).cpu().numpy()
            for member, (top, left) in zip(members, corners, strict=True):
                found[member] = sparse_pairs(image[top:, left:], len(sequences[member]))
        return [found[member] for member in range(len(sequences))]
