"""Candidates, cell keys, and folders of the first release."""

import json
import shutil
import sqlite3

import numpy as np
import pytest
from bagbench.analysis import gate
from bagbench.benchmark import run
from bagbench.benchmark.harness import Run
from bagbench.benchmark.study import Method, Protocol, load_study
from conftest import EMD_METHOD, NSK_METHOD, ROOT, SMALL_STUDY, predictions_of, run_study, write
from hypothesis import given
from hypothesis import strategies as st

PAPER = load_study("paper").methods


def drawn(method, parameter, seed, bags="bags", data="labels"):
    return [own[parameter] for own in Method.of(method, PAPER[method]).candidates(seed, bags, data)]


@given(st.integers(0, 10_000))
def test_datasets_draw_their_own_values_from_one_lattice(seed):
    first, second = drawn("MMD", "gamma", seed), drawn("YARDS", "gamma", seed, data="other labels")
    steps = 4 * np.log10(np.array(first + second) / first[0])
    assert first != second and np.allclose(steps, steps.round(), atol=1e-6) and len(set(first + second)) <= 29
    assert min(first) >= 1e-6 and max(first) <= 10 and not set(first) & set(drawn("MMD", "gamma", seed + 1))
    assert drawn("NSK", "C", seed) == drawn("EMD", "C", seed) == drawn("MMD", "C", seed)[:25]


@pytest.mark.slow
def test_a_methods_name_changes_nothing(tmp_path):
    first = run_study(tmp_path, SMALL_STUDY + NSK_METHOD).folder
    second = run_study(tmp_path, SMALL_STUDY + NSK_METHOD.replace("methods.NSK", "methods.Mine"), out="other").folder
    assert predictions_of(first).drop(columns="method").equals(predictions_of(second).drop(columns="method"))


@pytest.mark.slow
def test_a_seed_scores_alike_alone_and_among_repeats(tmp_path):
    text = SMALL_STUDY + EMD_METHOD
    among = predictions_of(run_study(tmp_path, text, repeats=3, jobs=2).folder).query("seed == 1")
    assert among.reset_index(drop=True).equals(predictions_of(run_study(tmp_path, text, out="alone", seed=1).folder))


def test_keys_are_pinned_and_survive_a_new_option(tmp_path):
    class Later(Protocol):
        groups: str = ""

    assert Later().for_key() == Protocol().for_key() != Later(groups="patient").for_key()
    keys = [Run(load_study("paper", ["musk1"], ["NSK"], draw_scheme=n), tmp_path).cells[0].key for n in (1, 2)]
    assert keys == ["c00fd4d839c008bb90f1074cdfc67e28", "44941a8c94933d055c04affa45ca34d8"]


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(ROOT / "tests" / "released" / "format-1", tmp_path / "format-1")


def test_a_folder_of_the_first_release_says_that_it_keeps_its_draws(released):
    result = run(released / "study.toml", released / "finished", progress=False)
    assert "the older way (draw_scheme = 1)" in repr(result.comparison)
    reused = run(released / "study.toml", released / "new", reuse=[released / "finished"], progress=False)
    assert reused.predictions.equals(result.predictions)


def test_the_upgrade_fails_no_build(released):
    result = gate(released / "baseline.json", run(released / "study.toml", released / "new", jobs=1).folder)
    assert result.passed and "the older way (draw_scheme = 1)" in str(result)


def test_a_damaged_cell_is_computed_again(tmp_path):
    folder = run_study(tmp_path, SMALL_STUDY + NSK_METHOD + EMD_METHOD).folder
    before = predictions_of(folder)
    with sqlite3.connect(folder / "store.sqlite") as store:
        store.execute("UPDATE cells SET arrays = substr(arrays, 1, 99) WHERE rowid = 1")
        store.execute("UPDATE cells SET record = '{' WHERE rowid = 2")
        store.execute("UPDATE cells SET record = ? WHERE rowid = 3", [json.dumps({"folds": []})])
    assert predictions_of(run_study(tmp_path, SMALL_STUDY + NSK_METHOD + EMD_METHOD).folder).equals(before)


def test_extending_the_paper_to_other_data_leaves_its_notes_and_cautions(tmp_path):
    text = 'extends = "paper"\ndatasets = [{ generator = "gmi_gen" }]\n'
    own = load_study(write(tmp_path / "s.toml", text))
    assert not own.notes and "test bags" in own.cautions[0]
    assert not load_study(write(tmp_path / "s.toml", text + 'protocol.preprocess = "all"')).cautions
    assert load_study({"extends": "paper", "datasets": ["musk1"]}).notes
