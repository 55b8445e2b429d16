"""On the paper's domains, seeded curves stay those of release 0.1.0, bit for bit."""

from zlib import crc32

import pytest

from skillexp import Skills, domains, run

# For each domain, the CRC-32 of that release's curves in the three runs below.
RELEASED = {
    "empty_room": [4090584786, 3765519597, 3586429159],
    "two_rooms": [2342790696, 829849982, 373854791],
    "four_rooms": [2709420764, 2781903076, 2886990977],
    "hanoi": [4169764734, 3119714399, 661131898],
}


@pytest.mark.parametrize("name", RELEASED)
def test_the_papers_curves_do_not_change(name):
    checksums = []
    for method, skills in (("primitive", "planned"), ("louvain", "planned"), ("graphwave", "macro_q")):
        result = run(getattr(domains, name)(), method, skills=Skills(skills), trials=3)
        checksums.append(crc32(result.eval_return.tobytes() + result.train_return.tobytes()))
    assert checksums == RELEASED[name]
