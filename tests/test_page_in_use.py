"""The page as a reader uses it: searching, picking a pair, the keyboard, a phone, dark mode and print."""

import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from bagbench.analysis import compare
from bagbench.analysis.leaderboard.places import advantage
from bagbench.analysis.text.wording import p_equals
from bagbench.cli.arguments import located
from bagbench.reports import Report
from bagbench.reports.plots.drawing import Look
from bagbench.reports.render.pages import render
from bagbench.reports.sections import claims, curves, explorer, leaderboard, methods
from bagbench.reports.sections.context import Context
from conftest import CASES, ROOT, UNFOLD, long_form, score_table

TWELVE = compare(CASES / "twelve_methods.csv")
GAPPED = score_table(14, 3).mask(np.eye(14, 3) > 0)
SCALED = score_table(14, 3).mul(3.0 ** np.arange(14), axis=0)


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    path = tmp_path_factory.mktemp("twelve") / "page.html"
    Report(TWELVE).save(path)
    return path.as_uri()


@pytest.fixture
def show_part(tab, tmp_path):
    """A page of some blocks alone, which is quick to make."""

    def open_blocks(comparison, blocks_of, highlight=None):
        blocks = blocks_of(Context(comparison, [], None, Look(None, highlight, tuple(comparison.order))))
        html = render("report.html", title="", summary="", verdict=[""], cautions=[], sections={"Part": blocks})
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    return open_blocks


def test_on_a_phone_every_heading_is_whole(tab, twelve):
    tab.goto(twelve)
    tab.evaluate(UNFOLD)
    cut_off = """headings => headings.filter(heading => {
      const text = document.createRange(), cell = heading.getBoundingClientRect();
      text.selectNodeContents(heading);
      const covered = heading.cellIndex ? heading.parentNode.cells[0].offsetWidth : 0;
      const spills = [...text.getClientRects()].some(box => box.left < cell.left - 1 || box.right > cell.right + 1);
      return spills || covered + cell.width > heading.closest('.scroll').clientWidth + 1;
    }).map(heading => heading.textContent)"""
    assert tab.eval_on_selector_all(".scroll th", cut_off) == []
    assert set(TWELVE.order) <= set(tab.locator("#table-scores th").all_inner_texts())


def test_nothing_is_printed_under_seven_points(tab, twelve):
    from pypdf import PdfReader

    tab.goto(twelve)
    tab.evaluate(UNFOLD)
    sizes = []

    def measure(text, page_matrix, text_matrix, font, size):
        if text.strip():
            sizes.append(size * np.hypot(*page_matrix[:2]) * np.hypot(*text_matrix[:2]))

    for sheet in PdfReader(io.BytesIO(tab.pdf(format="A4"))).pages:
        sheet.extract_text(visitor_text=measure)
    assert len(sizes) > 500 and min(sizes) > 6.95


def test_in_dark_mode_lines_differ_and_the_heatmaps_key_has_its_shades(tab, twelve):
    tab.emulate_media(color_scheme="dark")
    tab.goto(twelve)
    lines = "paths => paths.map(path => getComputedStyle(path)).map(style => [style.stroke, style.strokeDasharray])"
    styles = tab.eval_on_selector_all("#figure-profiles .wide path[style*='stroke-width: 1.5']", lines)
    assert len({colour for colour, _ in styles}) == len({dashes for _, dashes in styles}) == 7
    shades = "paths => paths.map(path => getComputedStyle(path)).map(style => `${style.fill} ${style.opacity}`)"
    drawn = tab.eval_on_selector_all("#figure-heatmap .wide path[style*='opacity']", shades)
    key, cells = drawn[:5], drawn[5:]
    assert "darkest" not in tab.inner_text("#figure-heatmap")
    assert [key[-1], key[0]] == cells[16:18]  # the best method against the last, and the reverse


def test_a_method_has_one_line_in_the_legend_and_in_the_small_curves(show_part):
    rng, names = np.random.default_rng(0), ["A", "B", "C"]
    truth = rng.integers(2, size=80)
    table = pd.DataFrame({name: truth * (3 - at) + rng.normal(size=80) for at, name in enumerate(names)})
    table = table.assign(truth=truth, dataset=np.repeat(["x", "y"], 40), id=range(80))
    page = show_part(compare(table, metric="roc_auc", prediction_column=names), curves.section, highlight="A")
    page.evaluate(UNFOLD)
    colours = "all => all.map(element => getComputedStyle(element).stroke)"
    legend = page.eval_on_selector_all("#figure-curves .wide g[id$='axes_1'] g[id*='line2d'] > path", colours)
    assert len(set(legend)) == 3 and page.eval_on_selector_all(".curves div:first-child g", colours) == legend


def picked(page):
    in_pickers = page.eval_on_selector_all("#explorer select", "all => all.map(one => one.selectedOptions[0].text)")
    assert page.locator("#explorer th").all_inner_texts()[1:3] == in_pickers
    return in_pickers


def test_a_pair_is_searched_for_and_kept_in_the_address(tab, twelve):
    tab.goto(twelve)
    tab.locator("#explorer input").first.fill("SMALL ours")
    tab.locator("#explorer select").last.select_option(label="knn_k15_distance")
    pair = ["ours_sparse_moe_small", "knn_k15_distance"]
    assert picked(tab) == pair and "other methods have no score there: connect-4" in tab.inner_text("#explorer")
    tab.click("nav a:last-child")
    address = tab.url
    tab.goto("about:blank")
    tab.go_back()
    assert picked(tab) == pair
    tab.goto(twelve)
    assert picked(tab) == TWELVE.order[:2]
    tab.goto(address)
    tab.locator("#explorer input").first.fill("no such name")
    assert picked(tab) == pair and "Nothing matches." in tab.inner_text("#explorer .pickers")


def test_the_matrix_is_one_stop_with_arrow_keys_and_a_visible_focus(tab, twelve):
    tab.goto(twelve)
    stops = "box => [box, ...box.querySelectorAll('*')].filter(element => element.tabIndex >= 0).length"
    assert tab.eval_on_selector(".matrix", stops) == 1
    tab.locator(".matrix td[tabindex='0']").focus()
    is_in_sight = """() => {
      const cell = document.activeElement, box = cell.getBoundingClientRect();
      const isOnTop = cell.contains(document.elementFromPoint(box.left + 4, box.top + 4));
      return isOnTop && getComputedStyle(cell).outlineStyle === 'solid';
    }"""
    for key in ["ArrowRight"] * 6 + ["ArrowDown"] * 3 + ["ArrowLeft"] * 4:
        tab.keyboard.press(key)
        assert tab.evaluate(is_in_sight), key
    tab.keyboard.press("Enter")
    assert picked(tab) == [TWELVE.order[3], TWELVE.order[2]] and tab.eval_on_selector(".matrix", stops) == 1


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (long_form(score_table(14, 3)).assign(source=lambda rows: rows.dataset.str[-1]), {"family_column": "source"}),
        (GAPPED, {"missing": "pairwise", "metric": "error"}),
        (GAPPED, {"missing": "worst", "metric": "accuracy", "alpha": 0.01}),
        (SCALED, {"metric": "rmse"}),
        (SCALED - 1, {"metric": "rmse"}),
        ((SCALED - 1).assign(low=-1 - SCALED.M1, high=2 * SCALED.M0), {"metric": "reward", "anchors": "low,high"}),
    ],
    ids=["families", "gaps", "worst", "ratio", "normalised", "anchors"],
)
def test_the_explorer_gives_the_librarys_difference_and_p_value(show_part, table, options):
    c = compare(table, **options)
    page = show_part(c, lambda context: [explorer.explorer(context, [])])
    for pair, p in zip(c.pairs, c.adjusted(), strict=True):
        for picker, name in zip(page.locator("#explorer select").all(), (pair.b, pair.a), strict=True):
            picker.select_option(label=name)
        text = page.inner_text("#explorer .difference")
        a, b, *numbers = re.match(r"(\w+) is ahead of (\w+) by \D*([\d.]+).*?interval (\S+) to (\S+)\)", text).groups()
        assert list(map(float, numbers)) == pytest.approx(list(advantage(c._ranking, a, b).advantage), rel=6e-3)
        assert f"adjusted {p_equals(p)} " in text and c.about.metric in text and c.about.direction in text


def test_a_large_leaderboard_is_drawn_from_data_and_searched_by_all_words(show_part, browser):
    names = [f"{kind} net <b>{size}</b>" for size in range(400) for kind in ("Wide", "deep")]
    c = compare(score_table(3, 800, step=0.0004, names=names), metric="accuracy", layout="wide")
    page = show_part(c, lambda context: [leaderboard.leaderboard_table(context)])
    found = page.locator("#table-leaderboard .scroll td:first-child:visible")
    page.fill("#table-leaderboard input", "399 wide")
    assert found.all_inner_texts() == [names[-2]] and found.get_attribute("data-place") == str(c.numbered[names[-2]])
    page.fill("#table-leaderboard input", "wide deep")
    assert not found.count() and "Nothing matches" in page.inner_text("#table-leaderboard .search")
    page.fill("#table-leaderboard input", "")
    page.click("#table-leaderboard .more")
    assert found.all_text_contents() == c.order
    plain = browser.new_page(java_script_enabled=False)
    plain.goto(page.url)
    assert plain.locator(".scroll td:first-child").all_text_contents()[:50] == c.order[:50]
    plain.close()


def test_the_papers_claims_are_all_in_sight_as_sentences(show_part):
    page = show_part(compare(located("paper")), claims.section)
    sentences = page.locator(".claims li:visible").all_inner_texts()
    assert len(sentences) == 9 and all(line.count(".") == 1 and len(line) < 110 for line in sentences)
    assert not page.locator(".scroll:visible").count()


def test_chosen_parameters_have_the_true_median_their_ranges_and_no_idle_note(show_part, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "released" / "format-2" / "finished", tmp_path / "run")
    folds = pd.read_csv(folder / "folds.csv").query("dataset == 'musk1' and method == 'NSK'")
    median = folds.parameters.str.extract(r'"C": ([\d.]+)')[0].astype(float).median()
    page = show_part(compare(folder), methods.section)
    page.evaluate(UNFOLD)
    cell = page.locator("#table-parameters-nsk .scroll tr", has_text="musk1").locator("td").last
    assert float(cell.get_attribute("data-value")) == pytest.approx(median)
    assert "C from 0.1 to 10,000 on a log scale" in page.inner_text("#table-parameters-nsk")
    for table in page.locator("[id^=table-parameters], #table-scores").all():
        assert ("†" in table.locator(".caption").first.inner_text()) == ("†" in table.locator(".scroll").inner_text())
