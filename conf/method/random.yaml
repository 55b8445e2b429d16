# A control: random connected merges, cut as graphwave is.
_target_: skillexp.discovery.random
clustering: ${clustering}
louvain: ${louvain}
