# `knotbench run --profile slurm`. Copy this folder to set your account and partition.
executor: slurm
jobs: 100
retries: 2 # Each retry doubles memory and time, and training resumes from its checkpoint.
latency-wait: 60
keep-going: true
local-cores: 2
# default-resources:
#   slurm_account: my-account
#   slurm_partition: compute
# set-resources:
#   train:
#     slurm_partition: gpu
