format: 1
preset: demo
run: { methods: [dmfold] }
experiments: { paper: { tests: { ts0: null } } }
methods: { dmfold: { hidden: 16, layers: 1, folds: 1, epochs: 20, rate: 0.02 } }
