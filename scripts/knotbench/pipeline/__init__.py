"""What the Snakefile and its rules use: paths, look-ups, checks, and the steps that run methods."""
