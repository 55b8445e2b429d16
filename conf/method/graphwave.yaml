# Nested clusters of states with the same structural role (Bele and Žabkar).
_target_: skillexp.discovery.graphwave
wavelet: ${wavelet}
clustering: ${clustering}
louvain: ${louvain}
