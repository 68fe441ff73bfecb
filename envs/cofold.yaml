channels:
  - conda-forge
  - bioconda
dependencies:
  - cofold=2.0.4
