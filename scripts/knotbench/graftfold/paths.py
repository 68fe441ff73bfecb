"""Where Graftfold's files lie. Snakemake loads this, so it imports nothing heavy."""

from pathlib import Path

RELEASED_MODEL = Path(__file__).with_name("model")
RELEASED_SOURCE = "library.json"
"""Beside the released weights: the checksummed file that they were trained on."""

TRAINING_GRAFTS = "grafts/training/{experiment}/{variant}/{view}-{shard}.npz"
TEST_GRAFTS = "grafts/test/{set}/{variant}/{shard}.npz"
"""Both are below a run's work folder."""
