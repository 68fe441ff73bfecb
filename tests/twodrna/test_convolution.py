import subprocess
import sys
from unittest.mock import patch

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import conv2d

from knotbench.twodrna import winograd
from knotbench.twodrna.convolution import Convolution


@settings(max_examples=60, deadline=None)
@given(st.integers(1, 41), st.integers(1, 40), st.integers(1, 40), st.integers(1, 60), st.booleans())
def test_winograds_result_and_gradients_equal_the_direct_ones(size, inputs, outputs, strip, channels_last):
    torch.manual_seed(size)
    layout = torch.channels_last if channels_last else torch.contiguous_format
    x, weight, gradient = (
        torch.randn(shape).contiguous(memory_format=layout).requires_grad_()
        for shape in [(1, inputs, size, size), (outputs, inputs, 3, 3), (1, outputs, size, size)]
    )
    with patch.multiple(winograd, STRIP_VALUES=0, MIN_STRIP_TILES=strip):
        found, wanted = (
            (result, *torch.autograd.grad(result, (x, weight), gradient))
            for result in (
                winograd.convolve(x, weight, winograd.kernels_of(weight)),
                conv2d(x, weight, padding=1),
            )
        )
    for ours, direct in zip(found, wanted, strict=True):
        torch.testing.assert_close(ours, direct, rtol=0, atol=1e-4 * direct.abs().max().item())


@pytest.mark.parametrize("training", [True, False])
def test_only_large_float_maps_take_winograds_method(training):
    layer = Convolution(32, 32).train(training)
    with patch.object(winograd, "convolve", wraps=winograd.convolve) as convolve:
        layer(torch.ones(1, 32, 8, 8))
        layer(torch.ones(2, 32, 30, 30))
        with torch.autocast("cpu", torch.bfloat16):
            layer(torch.ones(1, 32, 30, 30))
        assert not convolve.called
        layer(torch.ones(1, 32, 30, 30))
        assert convolve.called


def test_every_step_and_every_validation_sees_the_current_weight():
    torch.manual_seed(0)
    layer, x = Convolution(32, 32), torch.randn(1, 32, 25, 25)
    optimiser = torch.optim.Adam(layer.parameters(), 0.1, fused=True)

    def checked():
        result = layer(x)
        torch.testing.assert_close(result, conv2d(x, layer.weight, padding=1), rtol=0, atol=1e-3)
        return result

    for _ in range(2):
        layer.train()
        for _ in range(2):
            checked().square().mean().backward()
            optimiser.step()
        layer.eval()
        checked(), checked()


def test_a_job_that_was_given_one_core_keeps_to_it():
    script = """
import numba, torch
from knotbench.twodrna.convolution import Convolution
Convolution(32, 32)(torch.ones(1, 32, 30, 30))
print(torch.get_num_threads(), numba.get_num_threads())
"""
    variables = {"OMP_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "4"}
    with patch.dict("os.environ", variables):
        assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1", "1"]


TWO_EQUAL_STEPS = """
import torch
from knotbench.structure import Rna
from knotbench.twodrna import task
network = task.network_to_train(8, torch.device("cpu"))
for _ in range(2):
    task.runner_for(network).backward([task.Example.of(Rna("x", "GGGAAACCC" * 8, ()))])
"""


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
def test_training_goes_without_onednns_kernel_cache(monkeypatch):
    monkeypatch.setenv("ONEDNN_VERBOSE", "profile_create")
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):  # Another test may have set them.
        monkeypatch.delenv(name, raising=False)
    log = subprocess.check_output([sys.executable, "-c", TWO_EQUAL_STEPS], text=True)
    assert "cache_miss" in log
    assert ":cache_hit" not in log
