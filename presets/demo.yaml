# The whole pipeline on synthetic families, with no download. It shows how things work, not how well.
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
    - cofold
    - ipknot-vienna

compute: { shards: 1 }

balancing:
  - { min_length: 60, max_length: 99, copies: 2 }

datasets:
  synthetic:
    synthetic: { families: 4, members: 40 }
    deduplicate: 1.0
    drop_unknown_bases: true
    min_length: 32
    max_length: 500
  synthetic-wider: # The same four families, and two new ones.
    synthetic: { families: 6, members: 6, sample: 1 }

experiments:
  paper:
    train: synthetic
    folds: 5
    tests:
      archiveii: { draw: 0.15, note: "", published: null }
      ts0: { dataset: synthetic-wider, note: "" }

methods:
  2drna: { width: 4, folds: 1, epochs: 6, batch: 2, rate: 0.005 }
  dmfold: { hidden: 48, layers: 1, folds: 2, epochs: 12, batch: 4 }
