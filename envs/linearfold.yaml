channels:
  - conda-forge
  - bioconda
dependencies:
  - linearfold=1.0
