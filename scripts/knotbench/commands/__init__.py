"""The subcommands of `knotbench`, one module each."""
