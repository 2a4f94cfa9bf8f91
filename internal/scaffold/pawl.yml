# Pawl's settings, read from the default branch. All are optional, and these are the defaults.

# harness: ""   # claude, codex, opencode or pi; by default, the one that a key is set for
# model: ""     # by default, the harness's own
# setup: ""     # a script that installs and builds; by default, the agents keep one
# hosts: []     # that agents may reach, besides the usual package registries
# merge: never  # or done, or each-loop

limits: # for each goal; /pawl continue grants them afresh
  loops: 10
  usd: 50
