channels:
  - conda-forge
  - bioconda
dependencies:
  - eternafold=1.3.1
