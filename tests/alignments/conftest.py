import numpy as np
import pytest

from knotbench.alignments.model import SHIPPED, Model
from knotbench.alignments.synthetic import aligned, families


@pytest.fixture(scope="session")
def knotted():
    """A synthetic alignment with a pseudoknot, and its pairs."""
    return aligned([families(2, 30, seed=7)[1]])


@pytest.fixture(scope="session")
def shipped():
    return Model.load(SHIPPED)


@pytest.fixture(scope="session")
def real(shared):
    return shared / "data/alignments"


@pytest.fixture
def rng():
    return np.random.default_rng(0)
