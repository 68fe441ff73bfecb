"""The whole 2dRNA network, and its losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotbench.structure import BASES
from knotbench.symbols import SYMBOLS
from knotbench.training.lstm import TwoWayLstm
from knotbench.twodrna.maps import Maps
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


def pair_losses(logits: Tensor, partners: Tensor, maps: Maps) -> Tensor:
    """Each RNA's focal + dice + symmetry loss, from its pair logits and each base's partner."""
    p, paired, cells = maps.real(logits.sigmoid()), maps.paired(partners).to(logits), maps.areas()
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, paired, reduction="none")
    focal = maps.total((p - paired).square() * cross_entropy) / cells
    dice = 1 - (2 * maps.total(p * paired) + 1) / (maps.total(p) + maps.total(paired) + 1)
    return FOCAL_WEIGHT * focal + dice + maps.total((p - maps.mirror(p)).square()) / cells


def pair_probabilities(logits: Tensor, maps: Maps) -> Tensor:
    """(H, W): the mean of what cells (i, j) and (j, i) say."""
    p = logits.float().sigmoid()
    return (p + maps.mirror(p))[0] / 2
