"""The GPU's way of running 2dRNA. With no GPU, Triton's interpreter runs the same kernels."""

import os
import random

import numpy as np
import pytest
import torch

from benchmarks.literal_2drna import Literal, package_name
from knotbench.formats.dotbracket import parse_brackets
from knotbench.structure import Rna
from knotbench.training.device import best_device
from knotbench.twodrna import packing
from knotbench.twodrna.examples import Example, bases_of
from knotbench.twodrna.network import Network

if best_device().type == "cpu":
    os.environ["TRITON_INTERPRET"] = "1"
pytest.importorskip("triton", reason="Triton is only built for Linux")

from knotbench.twodrna.packed import Packed


def rna(length):
    loop = "".join(random.Random(length).choices("ACGUN", k=length - 14))
    return Rna("x", f"GGGGAUU{loop}CCCCAAA", parse_brackets("((((.[[" + "." * len(loop) + ")))).]]"))


@pytest.fixture
def models(monkeypatch):
    """Both, with the same weights and no dropout, and with canvases of a few tiles.

    In float64, since float32's rounding tips a ReLU now and then, which moves a gradient by a tenth.
    """
    monkeypatch.setattr(torch.nn.functional, "dropout", lambda x, *_: x)
    for name, value in {"ACROSS": 7, "MAX_AREA": 7 * 4, "ROW_STEP": 1}.items():
        monkeypatch.setattr(packing, name, value)
    torch.manual_seed(0)
    literal, fast = Literal(width=3).eval(), Network(width=3)
    for weight in literal.parameters():
        weight.data += 0.05 * torch.randn_like(weight)
    fast.load_state_dict({package_name(name): value for name, value in literal.state_dict().items()})
    return literal.double(), fast.double().to(best_device())


def test_loss_and_gradients_equal_the_literal_model(models):
    """47 is odd at every level and all but fills its tiles. The third RNA needs a second canvas."""
    literal, fast = models
    examples = [Example.of(rna(length)) for length in (47, 50, 32)]
    runner, wanted = Packed(fast, longest=50), literal.backward(examples)
    for _ in range(2 if best_device().type == "cuda" else 1):  # The second replays the graphs.
        fast.zero_grad()
        assert float(runner.backward(examples)) == pytest.approx(wanted, rel=1e-5)
        for name, weight in literal.named_parameters():
            error = fast.get_parameter(package_name(name)).grad.cpu() - weight.grad
            assert error.norm() < 1e-5 * weight.grad.norm(), name


def test_probabilities_equal_the_literal_model(models):
    literal, fast = models
    sequences = [rna(20).sequence, rna(49).sequence]
    for sequence, found in zip(sequences, Packed(fast.eval()).probabilities(sequences), strict=True):
        wanted = literal(bases_of(sequence).double())[1].sigmoid().detach().numpy()
        assert len(found.values) == len(sequence) * (len(sequence) - 1) // 2
        assert np.abs(found.values - ((wanted + wanted.T) / 2)[tuple(found.cells.T)]).max() < 1e-4
