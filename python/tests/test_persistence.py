"""The saved format."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from test_estimators import X, Y, output

import lemango as lm

FIXTURES = Path(__file__).parent / "saved"


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("version-*/*.lemango")), ids=lambda path: path.stem)
def test_files_of_every_version_open(path):
    """These files are never written again: each later version must give what its own gave."""
    graphs, loaded = lm.load(path.with_name("Graphs.lemango")), lm.load(path)
    want = json.loads(path.with_name("outputs.json").read_text("utf-8"))[path.stem]
    if isinstance(loaded, lm.Graphs):
        assert lm.wl_hash(loaded).tolist() == want
    else:
        assert_allclose(output(loaded, graphs[:2]).ravel()[:40], want, atol=1e-5)


def test_damaged_and_newer_files_are_refused_by_name(tmp_path):
    path = tmp_path / "model.lemango"
    lm.save(lm.Graphs.from_smiles(["CO"]), path)
    whole = path.read_bytes()
    flipped = (whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in range(len(whole)))
    for damaged in (b"", whole[:100], whole[:-1], whole + b"\n", *flipped):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"model\.lemango"):
            lm.load(path)
    path.write_bytes(whole.replace(b"lemango 0001", b"lemango 0002"))
    with pytest.raises(ValueError, match="newer"):
        lm.load(path)


def test_a_failed_save_keeps_the_old_file(tmp_path):
    lm.save(lm.SampledWL(random_state=np.random.RandomState(1)), tmp_path / "m")
    with pytest.raises(ValueError, match="can be saved"):
        lm.save(lm.KernelSVC(param_grid={"n_iter": [print]}), tmp_path / "m")
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    assert lm.load(tmp_path / "m").random_state.rand() == np.random.RandomState(1).rand()


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


@settings(max_examples=200)
@given(
    name=st.sampled_from(["KernelSVC", "KGNNClassifier", "FeatureMap", "FiltrationKernel"]), data=st.data()
)
def test_no_content_crashes_the_interpreter(name, data, tmp_path):
    with zipfile.ZipFile(FIXTURES / "version-1" / f"{name}.lemango") as archive:
        members, seal = {member: archive.read(member) for member in archive.namelist()}, archive.comment
    tree = json.loads(members["object.json"])
    holder, key = data.draw(st.sampled_from(list(places(tree))))
    holder[key] = data.draw(
        st.sampled_from([None, -1, 0, 2**40, 0.5, "<i4", "|O8", "arrays/1", "$array", [], {"eval": "1"}])
    )
    members["object.json"], file = json.dumps(tree), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
        archive.comment = seal
    body = file.getvalue()[:-64]
    (tmp_path / "m").write_bytes(body + hashlib.sha256(body).hexdigest().encode())
    try:
        loaded = lm.load(tmp_path / "m")
    except (ValueError, MemoryError):
        return
    try:
        result = output(loaded, X[:2])
    except Exception as error:
        assert "internal error" not in str(error)
    else:
        assert len(result) == len(Y[:2])
