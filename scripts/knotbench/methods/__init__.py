"""Every kind of method that a config entry can name."""

from typing import Annotated

from pydantic import Field

from knotbench.methods import command, graftfold, imported, networks, thermodynamic

AnyMethod = Annotated[
    graftfold.Graftfold
    | graftfold.Template
    | networks.TwoDRna
    | networks.Dmfold
    | thermodynamic.MinimumEnergy
    | thermodynamic.Cofold
    | thermodynamic.Centroid
    | thermodynamic.MaximumExpectedAccuracy
    | thermodynamic.Threshknot
    | thermodynamic.Probknot
    | thermodynamic.Ipknot
    | command.Command
    | command.TrainedCommand
    | imported.Function
    | imported.PredictionFile,
    Field(discriminator="kind"),
]
KIND_OF_KEY = {"train": "trained-command", "command": "command", "function": "function", "file": "file"}
"""A user's entry needs no `kind`: the first of these keys that it has tells it."""
