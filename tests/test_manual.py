"""The manual's commands, outputs and links."""

import re

import manual
import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@each_page
def test_a_page_runs_as_written(page, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    manual.follow(page, cli)


@each_page
def test_a_pages_links_lead_somewhere(page):
    """By GitHub's rule for anchors. `make docs` checks them by the site's."""
    for link, anchor in manual.LINK.findall(page.read_text(encoding="utf-8")):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_pages_that_the_code_names_exist():
    sources = [
        path for folder in ("analysis", "benchmark", "cli", "data", "perf") for path in (ROOT / folder).rglob("*")
    ]
    texts = [path.read_text(encoding="utf-8") for path in sources if path.suffix in (".py", ".toml")]
    named = {name for text in texts for name in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.parametrize("shown", ["a b\nd", "a\nb c\nd e", "d e\na b c", "a b c\nx", ""])
def test_an_output_that_was_not_printed_is_noticed(shown):
    manual.check_output("a\n  b c\nd e", "a b c\nskipped\nd e")
    with pytest.raises(AssertionError):
        manual.check_output(shown, "a b c\nskipped\nd e f")
