"""Parsing in several processes gives what one process gives."""

import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import lemango as lm
from lemango.data.adapters import many_smiles

RNG = random.Random(0)
PIECES = ["C", "N", "C(O)", "c1ccc(cc1)", "[13CH2]", "[N+](C)(C)", "C([H])([H])"]
SMILES = ["C" + "".join(RNG.choices(PIECES, k=RNG.randint(1, 5))) + "C" for _ in range(150)]
SMILES[3::29] = ["C1", None, np.nan, " CCO ", "N->[Pt]", "Cé"]


@pytest.fixture
def started(monkeypatch):
    """Make a few molecules many, and list the processes that are started."""
    processes, start = [], subprocess.Popen

    def listed(*args, **kwargs):
        processes.append(start(*args, **kwargs))
        return processes[-1]

    for name, value in {"HEAD_START": 10, "_LEAST_SHARE": 10, "_MOST_SHARE": 45}.items():
        monkeypatch.setattr(many_smiles, name, value)
    monkeypatch.setattr(subprocess, "Popen", listed)
    return processes


def content(graphs):
    return [(list(g.nodes(data=True)), list(g.edges(data=True))) for g in graphs.to_networkx()]


@pytest.mark.parametrize("hydrogens", [False, True])
def test_processes_give_the_same_graphs(started, hydrogens):
    want = lm.Graphs.from_smiles(SMILES, "empty", hydrogens=hydrogens, n_jobs=1)
    assert not started
    got = lm.Graphs.from_smiles(pd.Series(SMILES), "empty", hydrogens=hydrogens, n_jobs=3)
    assert [process.returncode for process in started] == [0, 0]
    assert content(got) == content(want)


def test_the_same_molecules_are_refused(started):
    messages = []
    for n_jobs in (1, 2):
        with pytest.raises(ValueError, match="graph 3 ") as error:
            lm.Graphs.from_smiles(SMILES, n_jobs=n_jobs)
        messages.append(str(error.value))
    assert started and messages[0] == messages[1]


def test_the_share_of_a_failed_process_is_not_lost(started, monkeypatch):
    monkeypatch.setattr(many_smiles, "_PROGRAM", "raise SystemExit(1)")
    got, want = (lm.Graphs.from_smiles(SMILES, "empty", n_jobs=n_jobs) for n_jobs in (2, 1))
    assert started and content(got) == content(want)


def test_estimators_keep_to_their_n_jobs(started):
    smiles, y, kernel = ["CCO", "CCN"] * 30, [0, 1] * 30, lm.WeisfeilerLeman(n_jobs=1)
    for model in lm.KernelSVC(kernel), lm.GraphClassifier("quick", n_jobs=1):
        model.fit(smiles, y).predict(smiles)
    lm.FeatureMap(kernel).fit(smiles).transform(smiles)
    lm.evaluate(lm.WeisfeilerLeman(), smiles, y, n_repeats=1, n_jobs=1)
    assert not started
    lm.WeisfeilerLeman(n_jobs=2).fit(smiles)
    assert started


def test_a_script_without_a_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        'import lemango as lm\nprint(len(lm.Graphs.from_smiles(["CO"] * 5000, n_jobs=2)))', "utf-8"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "5000\n"
