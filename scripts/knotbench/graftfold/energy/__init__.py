"""Graftfold's energy model: Turner's loop energies, corrections learned from the training set, and their sum
over all nested structures."""
