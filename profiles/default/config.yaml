# Scripts count by checksum in each rule's `code` parameter, not by the time of their files.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
keep-going: true
scheduler: greedy
# Snakemake's lock outlives a killed run. The workflow takes one that does not (demur.runner.lock).
nolock: true
