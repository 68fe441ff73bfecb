channels:
  - conda-forge
  - bioconda
dependencies:
  - mfold=3.6
