"""What can be checked of the GPU path without a GPU."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch

from knotbench.dmfold import task as dmfold
from knotbench.structure import Rna
from knotbench.twodrna import task as twodrna

RNAS = [Rna("a", "GGGAAACCC", ((0, 8), (1, 7))), Rna("b", "GGAAAACCAA", ((0, 7),))]
SETTINGS = {twodrna: {"width": 2, "cutoff": 0.5}, dmfold: {"hidden": 4, "layers": 1}}


def task_of(module):
    return module.Task(SimpleNamespace(settings=SETTINGS[module], training=lambda: RNAS, validation=list))


@pytest.mark.parametrize("module", SETTINGS, ids=["2drna", "dmfold"])
def test_a_step_leaves_no_tensor_behind_on_the_cpu(module, monkeypatch):
    """Torch's `meta` device holds no values, but like a GPU it refuses to mix with CPU tensors."""
    monkeypatch.setattr(module, "best_device", lambda: torch.device("meta"))
    monkeypatch.setattr(torch, "autocast", lambda *_, enabled: nullcontext())
    monkeypatch.setattr(torch.Tensor, "item", lambda _: 0.0)
    task = task_of(module)
    task.backward([0, 1])
    assert all(weight.grad.is_meta for weight in task.network.parameters())


def test_dmfold_trains_without_autocast_on_a_gpu(monkeypatch):
    task, seen = task_of(dmfold), []
    task.device = torch.device("cuda")
    task.network.encoder.register_forward_hook(lambda *_: seen.append(torch.is_autocast_enabled("cuda")))
    with monkeypatch.context() as gpu:
        gpu.setattr(torch.cuda, "is_available", lambda: True)
        gpu.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: True)
        task.backward([0, 1])
    assert seen == [False]
