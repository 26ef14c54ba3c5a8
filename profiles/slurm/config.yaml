# For an account, a partition and other settings of your site, see docs/cluster.md.
executor: slurm
jobs: 100
# The most that one submission asks for, and what the light rules may use on the submitting node.
cores: 8
local-cores: 2
# Each retry doubles a job's memory and time.
retries: 2
latency-wait: 60
show-failed-logs: true
slurm-pass-command-as-script: true
