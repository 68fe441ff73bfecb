"""A benchmark and a predictor for RNA secondary structure with pseudoknots."""

__version__ = "0.1.0"
