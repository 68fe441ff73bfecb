# The part of the paper's full protocol that has been run. This scores its stored folds, and trains nothing.
preset: paper
finished_folds: reproduction/folds

run:
  methods: [2drna, 2drna-db]

methods:
  2drna: { folds: 1, epochs: 8 }
  2drna-db: { epochs: 5 }
