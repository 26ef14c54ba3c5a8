# Nothing here bears on which jobs are out of date, or on how a job runs.
rerun-incomplete: true
keep-going: true
scheduler: greedy
# Snakemake's lock outlives a killed run. The workflow takes one that does not (demur.runner.lock).
nolock: true
