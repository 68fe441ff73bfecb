channels:
  - conda-forge
  - bioconda
dependencies:
  - cd-hit=4.8.1
