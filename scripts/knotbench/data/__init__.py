"""From downloaded sources to data sets and splits."""
