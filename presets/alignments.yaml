# Consensus structure from alignments: the column-pair paper's tables, and Covnet against RNAalifold.
# docs/alignments.md describes the keys.
run: { experiments: [], methods: [] }

# A consensus pair need not be canonical in every sequence, so all reference pairs count.
scoring: { reference: all, rank_by: f1 }

alignments:
  synthetic: false # true: generated stand-ins for all three sources, with no download
  seed: 0
  paper: { sequences: 1379, columns: 2688, representatives: 60, epochs: 2000, negatives: 23128, repeats: 5 }
  covnet: { members: 3, width: 32, rounds: 3, dropout: 0.1, epochs: 20, batch: 8, rate: 0.004 }
