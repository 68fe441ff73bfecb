# The paper's full protocol: 4 variants x 10 folds x 30 epochs. It needs a GPU or a cluster.
run:
  methods:
    - graftfold
    - template
    - 2drna
    - 2drna-db
    - 2drna-80
    - 2drna-db-80
    - dmfold
    - rnafold
    - mfold-vienna
    - cofold
    - ipknot-vienna
    - probknot-vienna

methods:
  2drna: { width: 32, folds: 10, epochs: 30, batch: 16, rate: 0.002, decay: none }
  dmfold: { hidden: 300, layers: 3, folds: 10, epochs: 50, rate: 0.002, decay: steps }
