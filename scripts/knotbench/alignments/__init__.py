"""Consensus structure from multiple alignments: the column-pair paper's nets, and Covnet."""
