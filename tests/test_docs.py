import ast
import re

import page as results
import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def test_links_lead_somewhere():
    for page in PAGES:
        for link, part in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / link if link else page
            assert target.exists(), f"{page.name}: {link}"
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if part else [""]
            slugs = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert part in slugs, f"{page.name}: {link}#{part}"


@pytest.mark.parametrize("page", [x for x in PAGES if blocks(x, "python")], ids=lambda x: x.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {"__name__": __name__})
    assert capsys.readouterr().out


def test_the_sketches_parse():
    """These need a server, PyTorch or a long run."""
    assert all(ast.parse(block).body for page in PAGES for block in blocks(page, "py"))


def test_the_results_page_is_that_of_the_benchmarks():
    assert (ROOT / "docs/results.md").read_text("utf-8") == results.page()
