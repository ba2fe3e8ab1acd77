"""Every notebook runs top to bottom through its real kernel."""

import re

import pytest
from conftest import ROOT

NOTEBOOKS = pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/**/[0-9][0-9]-*.ipynb")), ids=lambda p: p.stem
)


@pytest.mark.notebook
@NOTEBOOKS
def test_it_runs(path):
    import nbclient
    import nbformat

    notebook = nbformat.read(path, 4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    # GoNB reports a panic or a failed shell line only as text.
    assert outputs and not re.search(
        "panic|exit status", "".join(output.get("text", "") for output in outputs)
    )


@NOTEBOOKS
def test_it_is_kept_with_small_outputs_and_no_local_paths(path):
    text = path.read_text("utf-8")
    assert '"output_type"' in text and len(text) < 400_000
    assert not re.search(r"[\s\"'(]/(home|root|tmp|Users|work)\b", text)
