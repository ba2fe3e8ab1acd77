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


VARIANTS = FIXTURES / "version-1" / "variants"
VARIANT_OUTPUTS = json.loads((VARIANTS / "outputs.json").read_text("utf-8"))


@pytest.mark.parametrize("name", VARIANT_OUTPUTS)
def test_format_1_keeps_every_output_through_a_second_save(name, tmp_path):
    """The graphs are directed, and the models have grids, several targets and classes of many types."""
    graphs, migrated = lm.load(VARIANTS / "Graphs.lemango"), lm.load(VARIANTS / f"{name}.lemango")
    lm.save(migrated, tmp_path / "again")
    for model in (migrated, lm.load(tmp_path / "again")):
        assert repr(model) == repr(migrated) or name == "grid"  # whose RandomState shows its address
        for key, want in VARIANT_OUTPUTS[name].items():
            if key == "dtype":
                got = model.classes_.dtype.name
            elif key == "products":
                got = (model.transform(graphs[:4]) @ model.transform(graphs[:4]).T).toarray()
            else:
                got = getattr(model, key) if key.endswith("_") else getattr(model, key)(graphs[-4:])
            got = got.toarray() if hasattr(got, "toarray") else np.asarray(got)
            assert got.shape == np.shape(want)
            if got.dtype.kind == "f":
                assert_allclose(got, want, atol=1e-5)
            else:
                assert got.tolist() == want


def test_format_1_keeps_parameters_and_added_attributes(tmp_path):
    def twice(name):
        lm.save(lm.load(VARIANTS / f"{name}.lemango"), tmp_path / "again")
        return lm.load(tmp_path / "again")

    grid, drawn = twice("grid"), np.random.RandomState(5)
    drawn.randint(2**31)  # as fit did
    assert grid.random_state.rand() == drawn.rand() and grid.class_weight == {"toxic": 2}
    np.testing.assert_equal(grid.param_grid, [{"n_iter": np.arange(1, 3), "node_labels": (True, "degree")}])
    assert set(grid.best_params_) == {"n_iter", "node_labels", "C"} and 0 <= grid.best_score_ <= 1
    assert twice("added-attribute").threshold_ == 0.25 and np.isnan(twice("bool-classes").best_score_)
    assert len(twice("fitted-parameter").kernel.graphs_) == 2
    assert (
        twice("unfitted").param_grid == {"width": [0.5, np.inf]} and twice("unfitted").kernel.base.radius == 2
    )


@pytest.mark.parametrize("bits", ["MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"])
@pytest.mark.parametrize("cls", [np.random.Generator, np.random.RandomState])
def test_seeds_go_on_where_they_were(cls, bits, tmp_path):
    seed = cls(getattr(np.random, bits)(7))
    lm.save(lm.SampledWL(random_state=seed).fit(X[:2]), tmp_path / "m")
    assert lm.load(tmp_path / "m").random_state.random(9).tolist() == seed.random(9).tolist()


def test_a_save_follows_links_and_keeps_permissions(tmp_path):
    (tmp_path / "m").touch(0o600)
    (tmp_path / "link").symlink_to("m")
    lm.save(X, tmp_path / "link")
    assert len(lm.load(tmp_path / "m")) == len(X) and (tmp_path / "m").stat().st_mode & 0o777 == 0o600
    with pytest.raises(FileNotFoundError, match="nowhere"):
        lm.save(X, tmp_path / "nowhere" / "m")
    with pytest.raises(ValueError, match="not a regular file"):
        lm.save(X, tmp_path)
    with pytest.raises(ValueError, match="can be saved"):
        lm.save(type("Mine", (lm.KernelSVC,), {})(), tmp_path / "m")


def test_a_model_predicts_with_its_present_attributes():
    model = lm.KernelRidge(alphas=[1]).fit(X, Y)
    before = model.predict(X)
    model.intercept_ = model.intercept_ + 1
    assert_allclose(model.predict(X), before + 1)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
        return json.loads(members.pop("object.json")), members, archive.comment


def write_sealed(path, tree, members, seal):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for member, content in {"object.json": json.dumps(tree), **members}.items():
            archive.writestr(member, content)
        archive.comment = seal
    body = file.getvalue()[:-64]
    path.write_bytes(body + hashlib.sha256(body).hexdigest().encode())


@pytest.mark.parametrize("key", ["$array", "$ARRAY"])
@pytest.mark.parametrize("version", [1, 2])
def test_no_file_can_name_an_address(key, version, tmp_path):
    secret, path = np.array([42.0]), FIXTURES / "version-1" / "KernelSVC.lemango"
    if version == 2:
        lm.save(lm.load(path), path := tmp_path / "m")
    tree, members, seal = members_of(path)
    span = {key: "float64", "address": secret.ctypes.data, "len": 1}
    for holder, place in list(places(tree)):
        if place == "intercepts":
            holder[place] = span
        elif place == 0 and holder[0] == "intercepts":
            holder[1] = {"dict": list(span.items())}
    write_sealed(tmp_path / "m", tree, members, seal)
    with pytest.raises(ValueError, match="does not hold what lemango saves.*intercepts"):
        lm.load(tmp_path / "m")


def test_damaged_and_newer_files_are_refused_by_name(tmp_path):
    path = tmp_path / "model.lemango"
    lm.save(lm.Graphs.from_smiles(["CO"]), path)
    whole = path.read_bytes()
    flipped = (whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in range(len(whole)))
    for damaged in (b"", whole[:100], whole[:-1], whole + b"\n", *flipped):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"model\.lemango"):
            lm.load(path)
    path.write_bytes(whole.replace(b"lemango 0002", b"lemango 0003"))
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


@settings(max_examples=300)
@given(
    path=st.sampled_from(sorted(FIXTURES.glob("version-*/*.lemango"))), again=st.booleans(), data=st.data()
)
def test_no_content_crashes_the_interpreter(path, again, data, tmp_path):
    if again:
        lm.save(lm.load(path), path := tmp_path / "m")
    tree, members, seal = members_of(path)
    holder, key = data.draw(st.sampled_from(list(places(tree))))
    wrong = [None, -1, 0, 2**40, 0.5, "<i4", "|O8", "arrays/1", "$array", [], {"eval": "1"}, {"$array": 1}]
    holder[key] = data.draw(st.sampled_from(wrong))
    write_sealed(tmp_path / "m", tree, members, seal)
    try:
        loaded = lm.load(tmp_path / "m")
    except (ValueError, MemoryError):
        return
    if isinstance(loaded, lm.Graphs):
        return
    try:
        result = output(loaded, X[:2])
    except Exception as error:
        assert "internal error" not in str(error)
    else:
        assert len(result) == 2
