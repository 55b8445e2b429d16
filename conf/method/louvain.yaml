# Nested clusters of high modularity (Evans and Şimşek 2023).
_target_: skillexp.discovery.louvain
louvain: ${louvain}
