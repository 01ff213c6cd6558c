import re

import pytest
from support import ROOT, slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUICK = "README", "interface", "ppo", "kinematic3d"


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


EXAMPLES = [
    pytest.param(page, id=page.name, marks=() if page.stem in QUICK else slow)
    for page in PAGES
    if "```python" in page.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    exec("\n".join(blocks), {"__name__": __name__})
    assert capsys.readouterr().out
