# @package _global_
# The paper's Figure 3: four domains, both methods and the primitive baseline, with learned skills.
sweep: domain=empty_room,two_rooms,four_rooms,hanoi method=graphwave,louvain,primitive skills=macro_q
