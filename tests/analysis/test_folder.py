import pytest

from skillexp.analysis.report.folder import MANIFEST, replacing
from skillexp.errors import InputError


def analyse(out, **files):
    with replacing(out, notes := []) as draft:
        for name, text in files.items():
            (draft / f"{name}.csv").write_text(text)
    return notes


def contents(out):
    return {path.name: path.read_text() for path in out.iterdir() if path.name != MANIFEST}


def test_stale_files_go_and_the_users_stay(tmp_path):
    analyse(tmp_path, summary="1", ablation="1")
    (tmp_path / "ablation_mine.csv").write_text("mine")
    assert analyse(tmp_path, summary="2") == []
    assert contents(tmp_path) == {"summary.csv": "2", "ablation_mine.csv": "mine"}


def test_a_file_that_the_user_made_or_edited_is_set_aside(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    analyse(tmp_path, summary="1", ablation="1")
    (tmp_path / "summary.csv").write_text("edited")
    (tmp_path / "ablation.csv").write_text("edited too")
    assert len(analyse(tmp_path, summary="2")) == 2
    kept = {"summary.kept-1.csv": "mine", "summary.kept-2.csv": "edited", "ablation.kept-1.csv": "edited too"}
    assert contents(tmp_path) == {"summary.csv": "2"} | kept


def test_an_interrupted_analysis_leaves_the_last_one_whole(tmp_path):
    analyse(tmp_path, summary="1")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path, []) as draft:
        (draft / "summary.csv").write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"summary.csv": "1"}


def test_out_must_be_a_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write into out="):
        analyse(tmp_path / "file")
