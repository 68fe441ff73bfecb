"""The methods that need only ViennaRNA's energy model."""

from functools import partial
from typing import ClassVar, Literal

from pydantic import Field, PositiveFloat

from knotbench.methods.base import Context, Method, Predictor, Query, each
from knotbench.sparse import Sparse
from knotbench.structure import Pairs
lazy from knotbench.baselines.cofold import fold as cofold
lazy from knotbench.baselines.ipknot import decode as ipknot
lazy from knotbench.baselines.probknot import decode as probknot
lazy from knotbench.decoders import maximum_expected_accuracy, mutual_best
lazy from knotbench.vienna import energy_model, minimum_energy_pairs


class MinimumEnergy(Method):
    """RNAfold. With Turner 1999, dangles 1 and no lonely pairs it is close to Mfold."""

    kind: Literal["mfe"]
    parameters: Literal["turner2004", "turner1999"] = "turner2004"
    dangles: int = Field(2, ge=0, le=3)
    lonely_pairs: bool = True

    def predictor(self, context: Context) -> Predictor:
        # This imports ViennaRNA now, so that no RNA is charged for it.
        own_model = partial(energy_model, self.parameters, self.dangles, self.lonely_pairs)

        def fold(query: Query) -> Pairs:
            with own_model() as model:
                return minimum_energy_pairs(query.sequence, model)

        return each(fold)


class Cofold(Method):
    kind: Literal["cofold"]
    alpha: float = Field(0.5, ge=0, le=1)
    tau: PositiveFloat = 640

    def predictor(self, context: Context) -> Predictor:
        cofold("GGGGAAAACCCC", self.alpha, self.tau)  # Compiles now, so that no RNA is charged for it.
        return each(lambda query: cofold(query.sequence, self.alpha, self.tau))


class FromProbabilities(Method):
    """A decoder on ViennaRNA's pair probabilities."""

    uses_pair_probabilities: ClassVar[bool] = True

    max_length: int = Field(5_000, ge=1, le=5_000)

    def pairs(self, probabilities: Sparse) -> Pairs:
        raise NotImplementedError

    def predictor(self, context: Context) -> Predictor:
        def fold(query: Query) -> Pairs:
            assert query.pair_probabilities is not None
            return self.pairs(query.pair_probabilities)

        self.pairs(Sparse.certain(()))  # Imports now, so that no RNA is charged for it.
        return each(fold)


class Centroid(FromProbabilities):
    kind: Literal["centroid"]

    def pairs(self, probabilities: Sparse) -> Pairs:
        return probabilities.where(probabilities.values > 0.5).pairs()


class MaximumExpectedAccuracy(FromProbabilities):
    kind: Literal["mea"]
    gamma: PositiveFloat = 1.0

    def pairs(self, probabilities: Sparse) -> Pairs:
        return maximum_expected_accuracy(probabilities, self.gamma)


class Threshknot(FromProbabilities):
    kind: Literal["threshknot"]
    threshold: float = Field(0.3, ge=0, lt=1)

    def pairs(self, probabilities: Sparse) -> Pairs:
        return mutual_best(probabilities, self.threshold)


class Probknot(FromProbabilities):
    kind: Literal["probknot"]
    min_helix: int = Field(3, ge=1)

    def pairs(self, probabilities: Sparse) -> Pairs:
        return probknot(probabilities, self.min_helix)


class Ipknot(FromProbabilities):
    kind: Literal["ipknot"]
    gammas: list[PositiveFloat] = Field([2, 4], min_length=1, max_length=3)
    max_length: int = Field(2_000, ge=1, le=5_000)

    def pairs(self, probabilities: Sparse) -> Pairs:
        return ipknot(probabilities, self.gammas)
