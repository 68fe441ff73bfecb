"""Graftfold: pairs grafted from aligned relatives, rescored with thermodynamics by a graph network."""
