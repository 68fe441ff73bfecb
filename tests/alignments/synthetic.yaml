# The alignments preset in miniature, on generated data.
compute: { shards: 1 }
scoring: { draws: 200 }
alignments:
  synthetic: true
  paper: { sequences: 30, columns: 150, representatives: 10, epochs: 400, negatives: 2000, repeats: 1 }
  covnet: { members: 1, width: 16, rounds: 1, epochs: 8, batch: 4, rate: 0.01 }
