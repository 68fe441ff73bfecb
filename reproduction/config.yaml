# The part of the paper's full protocol that has been run. This scores its stored folds, and trains nothing.
preset: paper
finished_folds: reproduction/folds

run:
  methods: [2drna, 2drna-db, 2drna-80]

methods:
  2drna: { folds: 1, epochs: 8 }
  2drna-db: { epochs: 5 }
  2drna-80: { epochs: 30 }
