import random

import numpy as np
import pytest
import torch

from benchmarks.literal_2drna import Literal, package_name
from knotbench.formats.dotbracket import parse_brackets
from knotbench.structure import Rna
from knotbench.symbols import SYMBOLS, symbol_labels
from knotbench.training.lstm import one_hot
from knotbench.twodrna.examples import Example
from knotbench.twodrna.maps import Alone
from knotbench.twodrna.network import Network
from knotbench.twodrna.one_by_one import OneByOne

LENGTHS = (32, 37, 37, 47, 50, 63, 65)


def example(length, seed):
    loop = "".join(random.Random(seed).choices("ACGUN", k=length - 14))
    pairs = parse_brackets("((((.[[" + "." * len(loop) + ")))).]]")
    return Example.of(Rna("x", f"GGGGAUU{loop}CCCCAAA", pairs))


EXAMPLES = [example(length, seed) for seed, length in enumerate(LENGTHS)]


@pytest.fixture
def models():
    """Both, with the same weights, in float64, which mixed precision leaves alone."""
    torch.manual_seed(0)
    literal, fast = Literal(width=3).double().eval(), Network(width=3).double().eval()
    for weight in literal.parameters():
        weight.data += 0.05 * torch.randn_like(weight)
    fast.load_state_dict({package_name(name): value for name, value in literal.state_dict().items()})
    return literal, fast


def test_outputs_equal_the_literal_model(models):
    literal, fast = models
    padded = torch.nn.utils.rnn.pad_sequence([one.bases for one in EXAMPLES], True, padding_value=7).double()
    encoded = fast.encode(padded, torch.tensor(LENGTHS))
    for k, length in enumerate(LENGTHS):
        wanted_symbols, wanted_pairs = literal(EXAMPLES[k].bases.double())
        torch.testing.assert_close(fast.tagger(encoded)[k, :length], wanted_symbols)
        torch.testing.assert_close(fast.unet(encoded[k : k + 1, :length], Alone(length))[0], wanted_pairs)


def test_loss_and_gradients_equal_the_literal_model(models):
    literal, fast = models
    assert float(OneByOne(fast).backward(EXAMPLES[::-1])) == pytest.approx(literal.backward(EXAMPLES))
    for name, weight in literal.named_parameters():
        assert weight.grad.abs().max() > 0
        torch.testing.assert_close(fast.get_parameter(package_name(name)).grad, weight.grad)


def test_loss_and_gradients_equal_the_literal_model_by_winograds_method_too(models, monkeypatch):
    monkeypatch.setattr("knotbench.training.device.has_fast_bfloat16", lambda _: False)
    monkeypatch.setattr("knotbench.twodrna.convolution.WINOGRAD_MIN_CHANNELS", 1)
    test_loss_and_gradients_equal_the_literal_model(models)


def test_mixed_precision_prediction_stays_close_to_the_literal_model(models, monkeypatch):
    monkeypatch.setattr("knotbench.training.device.has_fast_bfloat16", lambda _: True)
    literal, fast = (model.float() for model in models)
    sequence = "".join(random.Random(0).choices("ACGU", k=75))
    wanted = literal(one_hot(sequence))[1].sigmoid().detach().numpy()
    (found,) = OneByOne(fast).probabilities([sequence])
    assert len(found.values) == 75 * 74 // 2
    assert np.abs(found.values - ((wanted + wanted.T) / 2)[tuple(found.cells.T)]).mean() < 0.005


@pytest.mark.parametrize("sequence", ["G", "GANAC", "GGGGRAAAAAAAACCCC"])
def test_short_input_is_padded_and_the_padding_never_pairs(models, sequence):
    cells = OneByOne(models[1].float()).probabilities([sequence])[0].cells
    assert len(cells) == len(sequence) * (len(sequence) - 1) // 2


def test_the_papers_codes():
    assert one_hot("AUGCN").tolist() == [*np.eye(4).tolist(), [0] * 4]
    rna = Rna("x", "GGAGAACCAACA", parse_brackets("{{.(..}}..)."))
    assert "".join(SYMBOLS[label] for label in symbol_labels(rna)) == "((.[..))..]."
