"""The docs' Python runs, and their links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_python_pages_run(tmp_path, empty_store):
    names, pages = {}, [(ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("python", "replay")]
    for block in re.findall(r"```python\n(.*?)```", "".join(pages), re.S):
        exec(block, names)
    assert names["results"]["auto"].eval_return.shape == (40, 100)
    assert {path.name for path in tmp_path.glob("*.png")} == {
        "curves.png",
        "hierarchy.png",
        "skill.png",
        "growth.png",
        "episode.png",
        "trial.png",
    }


def test_the_environments_page_runs():
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/environments.md").read_text("utf-8"), re.S):
        exec(block, names)
    assert len(names["episode"].points) == 201 and Path("episode.png").exists()


def test_the_worked_skill_table_is_the_real_one():
    page, names = (ROOT / "docs/architecture.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    for name in ("level", "source", "target", "skill", "call"):
        assert f"| `{name}` | {' | '.join(map(str, getattr(names['table'], name)))} |" in page
    assert str(names["table"].first_entry.tolist()) in page


@pytest.mark.parametrize("source", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files_and_headings(source):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", source.read_text("utf-8")):
        target = source.parent / file if file else source
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
