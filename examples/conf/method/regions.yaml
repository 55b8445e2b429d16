# Regions around random centres.
_target_: my_method.regions
size: 12  # states in a region, on average
