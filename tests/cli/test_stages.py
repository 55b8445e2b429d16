import time
from concurrent.futures import ThreadPoolExecutor

from skillexp.cli.stages import StageCache


def test_a_stage_is_computed_once_by_those_who_ask_together(tmp_path):
    calls = []

    def compute():
        calls.append(time.sleep(0.1))
        return [1, 2]

    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: StageCache(tmp_path, "key")("skills", 0, compute), range(4)))
    assert (answers, len(calls)) == ([[1, 2]] * 4, 1)
    assert StageCache(tmp_path, "other")("skills", 0, lambda: 3) == 3
    assert StageCache(tmp_path, "key")("skills", 1, lambda: 4) == 4


def test_what_cannot_be_stored_is_computed_again(tmp_path):
    cache = StageCache(tmp_path, "key")
    assert cache("hierarchy", 0, lambda: lambda: 1)() == 1
    assert cache("hierarchy", 0, lambda: 2) == 2


def test_the_cache_stays_within_its_size_and_serves_the_latest_key(tmp_path):
    for key in "abcde":
        cache = StageCache(tmp_path, key, most_bytes=10_000)
        for trial in range(20):
            cache("skills", trial, lambda: bytes(1000))
        assert sum(file.stat().st_size for file in tmp_path.glob("*")) <= 10_000 + 1100  # one stage over
        assert cache("skills", 0, lambda: None) == bytes(1000)
