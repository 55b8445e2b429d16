# As louvain, with Leiden's partition on top.
_target_: skillexp.discovery.leiden
louvain: ${louvain}
