import pytest
import torch

from knotbench.training.device import mixed_precision


@pytest.mark.parametrize(
    ("capabilities", "wanted"),
    [
        pytest.param(["sse4a"], torch.float32, id="zen-3"),
        pytest.param(["sse4a", "avx512_bf16"], torch.bfloat16, id="zen-5"),
        pytest.param(["avx512_bf16"], torch.float32, id="xeon-without-amx"),
        pytest.param(["avx512_bf16", "amx_bf16"], torch.bfloat16, id="xeon-with-amx"),
    ],
)
def test_a_cpu_multiplies_in_bfloat16_only_where_that_is_faster(monkeypatch, capabilities, wanted):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(capabilities, True))
    with mixed_precision(torch.device("cpu")):
        assert (torch.eye(2) @ torch.eye(2)).dtype == wanted
