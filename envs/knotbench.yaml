# Everything in one conda environment. From the top of a checkout:
#   conda env create --file envs/knotbench.yaml && conda activate knotbench && knotbench run
name: knotbench
channels:
  - conda-forge
  - bioconda
dependencies:
  - python=3.15
  - c-compiler
  - cd-hit=4.8.1
  - pip
  - pip: # conda runs pip in this file's folder.
      - --constraint ../constraints.txt
      - --editable ..
