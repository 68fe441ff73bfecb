# Real ArchiveII and TS0 on two cores, with 2dRNA and DMfold shrunk. This is config.yaml as it stands.
