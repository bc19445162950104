import csv
import shutil
import subprocess

import numpy as np
import pytest
from bagbench.analysis import compare
from bagbench.analysis.predictions import GRID, fold_curves
from bagbench.reports import Report, drawing
from conftest import CASES, long_form, score_table
from sklearn.metrics import roc_auc_score

ODD = ["<b>", "a_b & $c$", "=1+1", "100% {x}\\y #1 ~^", "[a]--b", "</script>"]
TEXT_BOXES = """figures => figures.map(svg => [svg, ...svg.querySelectorAll('text')].map(element => {
    const box = element.getBoundingClientRect();
    return [element.textContent, box.left, box.top, box.right, box.bottom];
}))"""


def timed_table(names, n=12, step=0.02):
    table = long_form(score_table(n, len(names), step=step, names=names))
    seconds = np.random.default_rng(0).lognormal(table.method.factorize()[0] % 4, 0.1)
    return table.assign(
        seconds=seconds, kind=table.dataset.str[-1].isin(list("0123")).map({True: "../x", False: "<i>"})
    )


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def show(browser, tmp_path):
    page, complaints = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: request.url.endswith("/page.html") or complaints.append(request.url))

    def open_report(source, **options):
        Report(compare(source, **options)).save(tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_report
    page.close()
    assert not complaints


@pytest.mark.parametrize(
    "source",
    [
        timed_table(["A", "B"]),
        timed_table([*ODD, "多示例学习核方法"]),
        timed_table([f"a long name for method number {i} (tuned)" for i in range(40)], step=0.003),
        timed_table(list("ABCDEFGH")).assign(accuracy=0.5, seconds=1.0),
        CASES / "many_long_names.csv",
    ],
    ids=["two", "odd names", "forty", "all tied", "long names"],
)
def test_labels_are_whole_and_apart_on_a_phone(show, source):
    page, methods = show(source), compare(source).order
    figures = page.eval_on_selector_all("figure svg", TEXT_BOXES)
    assert set(methods) <= {text for text, *_ in figures[0][1:]}
    for (_, *frame), *labels in figures:
        for index, (text, left, top, right, bottom) in enumerate(labels):
            assert (
                frame[0] <= left and right <= frame[2] + 0.5 and frame[1] <= top + 0.5 and bottom <= frame[3] + 0.5
            ), text
            for other, *box in labels[:index]:
                assert min(right, box[2]) - max(left, box[0]) < 1 or min(bottom, box[3]) - max(top, box[1]) < 1, (
                    text,
                    other,
                )
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert set(methods) <= set(page.locator("#table-scores th").all_inner_texts())


def test_sorting_and_filtering(show):
    table = score_table(12)
    table.iloc[3, 1] = np.nan
    page = show(table, control="M1")
    for expected in (table.M1.dropna().sort_values(), table.M1.dropna().sort_values(ascending=False)):
        page.locator("#table-scores th", has_text="M1").click()
        assert page.locator("#table-scores td:nth-child(3)").all_inner_texts() == [
            f"{value:.3f}" for value in expected
        ] + ["–"]
    page.fill("#table-scores input", "d1")
    assert page.locator("#table-scores tbody tr:visible").count() == 2


def test_exports_keep_text_as_text(tmp_path):
    comparison = compare(timed_table(ODD))
    assert Report(comparison).export(tmp_path / "out") == []
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert {f"{figure}.{kind}" for figure in ("cd-nemenyi", "pareto-units") for kind in ("svg", "pdf", "png")} <= names
    assert "'=1+1" in next(csv.reader((tmp_path / "out" / "scores.csv").read_text().splitlines()))
    assert compare(tmp_path / "out" / "scores.csv").mean_ranks == comparison.mean_ranks
    assert r"a\_b &amp; \$c\$" in (tmp_path / "out" / "scores.md").read_text()
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex to compile the tables")
    inputs = "".join(rf"\input{{out/{name}}}\clearpage " for name in sorted(names) if name.endswith(".tex"))
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
    )
    assert subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True).returncode == 0


def test_a_character_that_no_font_has_is_warned_of(tmp_path):
    assert drawing.fonts_for(["plain", "\U000e0fff"])[1] == "\U000e0fff"
    warnings = Report(compare(score_table(4, 2, names=["\U000e0fff", "b"]))).export(tmp_path)
    assert "No installed font" in warnings[0] and "XeLaTeX" in warnings[1]


def test_the_reference_report_has_the_papers_parts(tmp_path, cli):
    assert cli("report", "paper", "--out", tmp_path / "r.html")[0] == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for part in (
        "table-claims",
        "table-complexity",
        "table-times",
        "figure-cd-domain-gmi",
        "figure-pareto-ranks",
        "figure-cd-families-once",
    ):
        assert f'id="{part}"' in page
    assert "majority class" in page and "not testable" not in page


def test_a_roc_curve_has_the_area_that_scikit_learn_gives():
    rng = np.random.default_rng(0)
    truth = rng.random(200) < 0.3
    decision = (truth + rng.normal(size=200)).round()
    assert np.trapezoid(fold_curves(truth, decision).true_positive_rate, GRID) == pytest.approx(
        roc_auc_score(truth, decision), abs=0.005
    )


def test_a_report_never_replaces_its_input(tmp_path, cli):
    score_table().to_csv(tmp_path / "scores.csv")
    assert cli("report", tmp_path / "scores.csv", "--out", tmp_path / "scores.csv")[0] == 2
    assert cli("report", tmp_path / "scores.csv", "--out", tmp_path / "r.html", "--export", tmp_path)[0] == 2
    assert (tmp_path / "scores.csv").read_text() == score_table().to_csv()
