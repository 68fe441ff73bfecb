"""What the LSTM taggers share: input code, two-way layers on padded batches, and the loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotbench.structure import BASES, encode


def one_hot(sequence: str) -> Tensor:
    """(L, 4) in the order A, U, G, C. An unknown base is all zeros."""
    return functional.one_hot(torch.from_numpy(encode(sequence)).long(), len(BASES) + 1)[:, :-1].float()


def tagging_losses(logits: Tensor, labels: Tensor) -> Tensor:
    """Each row's mean cross-entropy, from logits (B, L, classes) and labels that are padded with -1."""
    losses = functional.cross_entropy(logits.mT, labels, ignore_index=-1, reduction="none")
    return losses.sum(1) / (labels >= 0).sum(1).clamp(min=1)


class TwoWayLstm(nn.Module):
    """A forward and a backward stack of LSTM layers, joined at the top.

    Each row is reversed within its own length, so padding never reaches a real position. Packed
    sequences would do the same, but they rule out the fused CPU kernel.
    """

    def __init__(self, inputs: int, hidden: int, layers: int = 1, dropout: float = 0.0) -> None:
        super().__init__()
        self.ahead, self.behind = (
            nn.LSTM(inputs, hidden, layers, batch_first=True, dropout=dropout if layers > 1 else 0.0)
            for _ in range(2)
        )

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        """(B, L, inputs) to (B, L, 2 * hidden)."""
        steps, ends = torch.arange(x.shape[1], device=x.device), lengths[:, None]
        reverse = torch.where(steps < ends, ends - 1 - steps, steps)[..., None]
        behind = self.behind(x.gather(1, reverse.expand_as(x)))[0]
        return torch.cat([self.ahead(x)[0], behind.gather(1, reverse.expand_as(behind))], dim=2)
