# One level: Girvan–Newman, cut at the highest modularity.
_target_: skillexp.discovery.edge_betweenness
