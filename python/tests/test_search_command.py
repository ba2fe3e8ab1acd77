"""``lemango search``, ``index`` and ``pick``."""

import io

import pandas as pd
import pytest

import lemango as lm
from lemango.cli import main

SMILES = ["CCO", "c1ccccc1O", "CCCO", "OCC", "CCN", "c1ccccc1N"]
IDS = [f"00{i}" for i in range(len(SMILES))]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"id": ["bad", *IDS], "smiles": ["?", *SMILES]}).to_csv("library.csv", index=False)
    (tmp_path / "queries.csv").write_text("name,smiles,score\na,CCCCO,1\nb,Cc1ccccc1O,3\nc,CCCN,\nd,CN,2\n")

    def run(line, status=0):
        assert main([*line.split(), "--errors", "empty"]) == status
        out, err = capsys.readouterr()
        return err if status else pd.read_csv(io.StringIO(out), dtype={"id": str, "query_id": str})

    return run


def test_hits_have_the_columns_of_both_files(command):
    hits = command("search library.csv -n 2 queries.csv")
    similarities, indices = lm.NearestGraphs().fit(SMILES).kneighbors(lm.load_data("queries.csv")[0], 2)
    assert list(hits) == ["query_name", "query_smiles", "query_score", "rank", "similarity", "id", "smiles"]
    assert hits.id.tolist() == [IDS[j] for j in indices.ravel()] and hits["rank"].tolist() == [1, 2] * 4
    assert hits.similarity.tolist() == pytest.approx(similarities.ravel())


def test_a_saved_index_remembers_its_reading_and_columns(command):
    options = "--invariants element -k ShortestPath"
    command(f"index library.csv {options} -o saved")
    assert command("search saved queries.csv").equals(command(f"search library.csv queries.csv {options}"))
    assert command("search saved --like OCC -t 1").id.tolist() == ["000", "003"]
    assert "has its kernel already" in command("search saved -k Tanimoto", 1)
    lm.save(lm.NearestGraphs().fit(SMILES), "plain.lemango")
    assert command("search plain.lemango --like NCC -n 1").graph.tolist() == [4]


def test_the_best_queries(command):
    for column, names in ("--highest score", ["b", "d"]), ("--lowest score", ["a", "d"]):
        assert command(f"search library.csv queries.csv -n 1 --top 2 {column}").query_name.tolist() == names
    assert "--highest or --lowest" in command("search library.csv queries.csv --top 2", 1)
    assert "line 2" in command("search library.csv queries.csv --highest name", 1)


def test_duplicates_and_picks(command):
    assert command("search library.csv -t 1")[["query_id", "id"]].values.tolist() == [
        ["000", "003"],
        ["003", "000"],
    ]
    picks = lm.NearestGraphs().fit(SMILES).pick_diverse(3)
    assert command("pick library.csv -n 3").id.tolist() == [IDS[j] for j in picks]
