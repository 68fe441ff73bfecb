"""2dRNA exactly as the paper runs it: one RNA at a time, in float32, on the full L x L x 256 tensor.

The reference for tests and benchmarks. It shares no network code with the package.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


def block(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
        nn.InstanceNorm2d(outputs, affine=True),
        nn.ReLU(),
        nn.Conv2d(outputs, outputs, 3, padding=1, bias=False),
        nn.InstanceNorm2d(outputs, affine=True),
        nn.ReLU(),
    )


class Literal(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(5)]
        self.lstm = nn.LSTM(4, 128, num_layers=2, bidirectional=True, dropout=0.1)
        self.tagger = nn.Sequential(
            nn.Linear(256, 128),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(128, 64),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(64, 7),
        )
        self.down = nn.ModuleList(block(a, b) for a, b in pairwise([256, *widths]))
        self.grow = nn.ModuleList(nn.ConvTranspose2d(2 * c, c, 2, stride=2) for c in widths[:4])
        self.up = nn.ModuleList(block(2 * c, c) for c in widths[:4])
        self.out = nn.Conv2d(width, 1, 1)

    def forward(self, bases: Tensor) -> tuple[Tensor, Tensor]:
        """Symbol logits (L, 7) and pair logits (L, L) from one-hot bases (L, 4)."""
        h = self.lstm(bases)[0]
        x = (h.T[:, :, None] + h.T[:, None, :])[None]
        skips = []
        for down in self.down[:4]:
            skips.append(down(x))
            x = functional.max_pool2d(skips[-1], 2)
        x = functional.dropout(self.down[4](x), 0.1, self.training)
        for level in (3, 2, 1, 0):
            x = self.grow[level](x)
            short = skips[level].shape[-1] - x.shape[-1]
            x = self.up[level](torch.cat([skips[level], functional.pad(x, (0, short, 0, short))], 1))
        return self.tagger(h), self.out(x)[0, 0]

    def loss(self, bases: Tensor, symbols: Tensor, partners: Tensor) -> Tensor:
        symbol_logits, pair_logits = self(bases)
        paired = partners[:, None] == torch.arange(len(bases), device=bases.device)
        p = pair_logits.sigmoid()
        log_right = functional.logsigmoid(torch.where(paired, pair_logits, -pair_logits))
        focal = -((1 - log_right.exp()) ** 2 * log_right).mean()
        dice = 1 - (2 * p[paired].sum() + 1) / (p.sum() + paired.sum() + 1)
        symmetry = ((p - p.T) ** 2).mean()
        return functional.cross_entropy(symbol_logits, symbols) + 100 * focal + dice + symmetry

    def backward(self, examples: Sequence[tuple[Tensor, Tensor, Tensor]]) -> float:
        """Forward one RNA at a time, then one backward pass for the batch."""
        weight = self.out.weight
        losses = [self.loss(x.to(weight), s.to(weight.device), p.to(weight.device)) for x, s, p in examples]
        total = torch.stack(losses).mean()
        total.backward()
        return total.item()


def package_name(name: str) -> str:
    """The package's name for one of Literal's parameters."""
    part, *rest = name.split(".")
    if part == "lstm":
        kind, _, place = rest[0].partition("_l")
        layer = "lower" if place[0] == "0" else "upper"
        return f"{layer}.{'behind' if place.endswith('reverse') else 'ahead'}.{kind}_l0"
    if part in ("down", "up"):
        level, unit = (
            int(rest[0]),
            {"0": "first", "1": "first_norm", "3": "second", "4": "second_norm"}[rest[1]],
        )
        owner = f"up.{level}" if part == "up" else f"down.{level - 1}" if level else "top"
        return f"unet.{owner}.{unit}.{rest[2]}"
    return name if part == "tagger" else f"unet.{name}"
