"""The whole 2dRNA network, and its losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotbench.structure import BASES
from knotbench.symbols import SYMBOLS
from knotbench.training.lstm import TwoWayLstm
from knotbench.twodrna.unet import DROPOUT, UNet

HIDDEN = 128
FOCAL_WEIGHT = 100


class Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.lower = TwoWayLstm(len(BASES), HIDDEN)
        self.dropout = nn.Dropout(DROPOUT)
        self.upper = TwoWayLstm(2 * HIDDEN, HIDDEN)
        self.tagger = nn.Sequential(
            *(nn.Linear(2 * HIDDEN, 128), nn.ReLU(), nn.Dropout(DROPOUT)),
            *(nn.Linear(128, 64), nn.ReLU(), nn.Dropout(DROPOUT)),
            nn.Linear(64, len(SYMBOLS)),
        )
        self.unet = UNet(2 * HIDDEN, width)
        for weight in self.unet.parameters():
            if weight.dim() == 4:
                weight.data = weight.data.contiguous(memory_format=torch.channels_last)

    def encode(self, bases: Tensor, lengths: Tensor) -> Tensor:
        """Padded one-hot bases (B, L, 4) to encodings (B, L, 256)."""
        return self.upper(self.dropout(self.lower(bases, lengths)), lengths)


def pair_loss(logits: Tensor, paired: Tensor, mask: Tensor | None) -> Tensor:
    """Focal + dice + symmetry loss (B,) from logits and 0/1 targets (B, L, L)."""
    logits = logits.to(paired.dtype)
    p = logits.sigmoid() if mask is None else logits.sigmoid() * mask[:, 0]
    cells = logits[0].numel() if mask is None else mask.sum((1, 2, 3))
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, paired, reduction="none")
    focal = ((p - paired).square() * cross_entropy).sum((1, 2)) / cells
    dice = 1 - (2 * (p * paired).sum((1, 2)) + 1) / (p.sum((1, 2)) + paired.sum((1, 2)) + 1)
    return FOCAL_WEIGHT * focal + dice + (p - p.mT).square().sum((1, 2)) / cells
