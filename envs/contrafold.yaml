channels:
  - conda-forge
  - bioconda
dependencies:
  - contrafold=2.02
