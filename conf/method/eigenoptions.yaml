# Exploration skills along the Laplacian's lowest eigenvectors.
_target_: skillexp.discovery.eigenoptions
vectors: 16  # eigenvectors; each gives two skills
gamma: 0.9  # discount of the skills' own rewards
