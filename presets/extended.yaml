# Beyond the paper: TR0 to TS0, bpRNA-new and PDB; each ArchiveII family held out; five split seeds.
run:
  experiments:
    - tr0
    - seed0
    - seed1
    - seed2
    - seed3
    - seed4
    - family-5s
    - family-trna
    - family-tmrna
    - family-rnasep
    - family-srp
    - family-grp1
    - family-telomerase
    - family-16s
    - family-23s
  methods: [graftfold, template, graftfold-80, template-80, rnafold]

scoring: { rank_by: f1 }

experiments:
  tr0:
    train: tr0
    validation: vl0
    skip_methods: &below-80 [graftfold-80, template-80] # These belong to the paper's split.
    tests:
      ts0: { dataset: ts0, note: "TS0 shares its families with TR0, so it rewards homology." }
      bprna_new: { dataset: bprna-new, note: "None of these families is in TR0." }
      pdb_ts1: { dataset: pdb-ts1 }
      pdb_ts2: { dataset: pdb-ts2 }

  seed0:
    train: archiveii-paper
    tests:
      archiveii: &draw
        draw: [50, 109, 10, 52, 13]
        pool: archiveii-seeds
        note: Close relatives lie on both sides of the split, so this set rewards homology.
  seed1: { train: archiveii-paper, seed: 1, tests: { archiveii-seed1: *draw } }
  seed2: { train: archiveii-paper, seed: 2, tests: { archiveii-seed2: *draw } }
  seed3: { train: archiveii-paper, seed: 3, tests: { archiveii-seed3: *draw } }
  seed4: { train: archiveii-paper, seed: 4, tests: { archiveii-seed4: *draw } }

  family-5s:
    train: archiveii-families
    validation_type: grp1
    skip_methods: *below-80
    tests: { family-5s: { type: 5sRNA, pool: families } }
  family-trna:
    train: archiveii-families
    validation_type: grp1
    skip_methods: *below-80
    tests: { family-trna: { type: tRNA, pool: families } }
  family-tmrna:
    train: archiveii-families
    validation_type: grp1
    skip_methods: *below-80
    tests: { family-tmrna: { type: tmRNA, pool: families } }
  family-rnasep:
    train: archiveii-families
    validation_type: grp1
    skip_methods: *below-80
    tests: { family-rnasep: { type: RNaseP, pool: families } }
  family-srp:
    train: archiveii-families
    validation_type: grp1
    skip_methods: *below-80
    tests: { family-srp: { type: srp, pool: families } }
  family-grp1:
    train: archiveii-families
    validation_type: telomerase
    skip_methods: *below-80
    tests: { family-grp1: { type: grp1, pool: families } }
  family-telomerase:
    train: archiveii-families
    validation_type: grp1
    skip_methods: *below-80
    tests: { family-telomerase: { type: telomerase, pool: families } }
  family-16s:
    train: archiveii-families
    validation_type: grp1
    skip_methods: *below-80
    tests: { family-16s: { type: 16s, pool: families } }
  family-23s:
    train: archiveii-families
    validation_type: grp1
    skip_methods: *below-80
    tests: { family-23s: { type: 23s, pool: families } }
