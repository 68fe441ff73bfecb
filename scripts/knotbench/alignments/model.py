"""Everything that the consensus methods learn, in one file."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from knotbench.alignments.column_nets import COMPOSITE, Net
from knotbench.alignments.settings import CovnetSettings
from knotbench.files import Arrays, load_arrays, save_arrays
lazy from knotbench.alignments.network import Ensemble

LAYOUT = "consensus/1"
SHIPPED = Path(__file__).with_name("consensus.npz")


@dataclass(frozen=True)
class Model:
    """`composite` is the paper's net for counts that add up to one. `decoding` is by method."""

    settings: CovnetSettings
    members: list[Arrays]
    composite: Net
    synthetic: bool
    decoding: dict[str, list[float]] = field(default_factory=dict)

    @cached_property
    def ensemble(self) -> Ensemble:
        return Ensemble(self.members, self.settings.width, self.settings.rounds)

    def save(self, path: Path) -> None:
        arrays = {f"{k}:{name}": value for k, one in enumerate(self.members) for name, value in one.items()}
        about = {"covnet": self.settings.model_dump(), "synthetic": self.synthetic, "decoding": self.decoding}
        save_arrays(path, LAYOUT, arrays | {"composite": self.composite.weights}, about)

    @classmethod
    def load(cls, path: Path) -> Model:
        arrays, about = load_arrays(path, LAYOUT)
        settings, composite = CovnetSettings(**about["covnet"]), Net(COMPOSITE, arrays.pop("composite"))
        members: list[Arrays] = [{} for _ in range(settings.members)]
        for key, value in arrays.items():
            member, name = key.split(":")
            members[int(member)][name] = value
        return cls(settings, members, composite, about["synthetic"], about["decoding"])
