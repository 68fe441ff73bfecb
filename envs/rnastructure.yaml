channels:
  - conda-forge
  - bioconda
dependencies:
  - rnastructure=6.5
