import pytest
import torch

from knotbench.twodrna.folding import convolve_folded


@pytest.mark.parametrize("cells", [2, 4, 16])
@pytest.mark.parametrize(("size", "bias"), [(3, False), (1, True)])
def test_folding_changes_neither_output_nor_gradients(size, bias, cells):
    torch.manual_seed(0)
    layer = torch.nn.Conv2d(5, 3, size, padding=size // 2, bias=bias).double()
    x = torch.randn(1, 5, 7, 32).double().contiguous(memory_format=torch.channels_last).requires_grad_()
    found, wanted = convolve_folded(layer, x, cells), layer(x)
    torch.testing.assert_close(found, wanted)
    inputs, passed = [x, *layer.parameters()], torch.randn_like(wanted)
    torch.testing.assert_close(*(torch.autograd.grad(out, inputs, passed) for out in (found, wanted)))
