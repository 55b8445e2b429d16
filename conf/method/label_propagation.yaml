# One level: label propagation, then merges while modularity rises.
_target_: skillexp.discovery.label_propagation
