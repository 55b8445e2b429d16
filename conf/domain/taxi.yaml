# Fetch a passenger and deliver them.
_target_: skillexp.domains.taxi
