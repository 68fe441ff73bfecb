"""Reklaw, Hanna and Haussler, "Prediction of ribosomal RNA base-pairing by neural networks"."""
