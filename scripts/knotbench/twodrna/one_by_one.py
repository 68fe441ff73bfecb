"""Running 2dRNA on a CPU: the U-Net takes one RNA at a time, so memory follows the longest, not the batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from knotbench.sparse import Sparse
from knotbench.training.device import mixed_precision
from knotbench.training.lstm import tagging_losses
from knotbench.twodrna.examples import Batch, Example, bases_of, sparse_pairs
from knotbench.twodrna.maps import Alone
from knotbench.twodrna.network import Network, pair_losses, pair_probabilities


@dataclass(frozen=True)
class OneByOne:
    network: Network

    def backward(self, examples: Sequence[Example]) -> Tensor:
        """Add the gradient of the examples' mean loss, and return that loss."""
        network, weight = self.network, self.network.unet.out.weight
        examples = sorted(examples, key=lambda example: len(example.bases))
        on_host = Batch.of(examples, len(examples), len(examples[-1].bases))
        batch = Batch(*(part.to(weight.device) for part in on_host))
        with mixed_precision(weight.device):
            encoded = network.encode(batch.bases.to(weight), batch.lengths)
            symbol_loss = tagging_losses(network.tagger(encoded), batch.symbols).mean()
        total, gradient = symbol_loss.detach(), torch.zeros_like(encoded)
        for row, length in enumerate(on_host.lengths.tolist()):
            own, maps = (slice(row, row + 1), slice(length)), Alone(length)
            h = encoded[own].detach().requires_grad_()
            with mixed_precision(weight.device):
                logits = network.unet(h, maps)
            loss = pair_losses(logits.to(weight), batch.partners[own], maps).sum() / len(examples)
            loss.backward()
            assert h.grad is not None
            gradient[own] = h.grad
            total = total + loss.detach()
        torch.autograd.backward([symbol_loss, encoded], [torch.ones_like(symbol_loss), gradient])
        return total

    @torch.no_grad()
    def probabilities(self, sequences: Sequence[str]) -> list[Sparse]:
        device, found = self.network.unet.out.weight.device, []
        for sequence in sequences:
            bases = bases_of(sequence).to(device)
            maps = Alone(len(bases))
            encoded = self.network.encode(bases[None], torch.tensor([len(bases)], device=device))
            with mixed_precision(device):
                logits = self.network.unet(encoded, maps)
            found.append(sparse_pairs(pair_probabilities(logits, maps).cpu().numpy(), len(sequence)))
        return found
