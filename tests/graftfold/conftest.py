import pytest

from knotbench.data.settings import Synthetic
from knotbench.data.synthetic import generate
from knotbench.graftfold.energy.turner import turner_probabilities
from knotbench.graftfold.library import Library
from knotbench.graftfold.search import find_grafts


@pytest.fixture(scope="session")
def families():
    """Four synthetic families; the second and the fourth have a pseudoknot."""
    return list(generate(Synthetic(families=4, members=20)))


@pytest.fixture(scope="session")
def library(families):
    return Library.of(families)


@pytest.fixture(scope="session")
def evidence(library):
    """The arguments of `build_graph` for a sequence."""

    def gather(sequence):
        probabilities = turner_probabilities(sequence)
        return sequence, probabilities, find_grafts(library, sequence, probabilities)

    return gather
