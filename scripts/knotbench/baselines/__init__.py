"""Our own implementations of published baselines."""
