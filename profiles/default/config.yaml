# Snakemake applies this profile to every run. Command-line options override it.
rerun-incomplete: true # Training that was cut short carries on from its checkpoint.
scheduler: greedy
