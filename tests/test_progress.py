import io

from skillexp.progress import progress_bar, with_progress
from tests.cli.helpers import wait_until


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_stage_that_reports_nothing_shows_its_time_and_clears_it(monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with progress_bar("discovery"):
        assert list(with_progress("quick", "abc", "letters")) == ["a", "b", "c"]
        wait_until(lambda: "discovery: 00:0" in terminal.getvalue())
    assert "quick" not in terminal.getvalue() and terminal.getvalue().endswith(" \r")


def test_a_notebook_gets_the_outermost_bar_and_a_file_none(monkeypatch):
    notebook = type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})()
    for stream, shown in ((notebook, [True, False]), (io.StringIO(), [False, False])):
        monkeypatch.setattr("sys.stderr", stream)
        with progress_bar("training") as outer, progress_bar("skills") as inner:
            assert [not outer.disable, not inner.disable] == shown
