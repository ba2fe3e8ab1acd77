"""Oversized requests, interrupts, forks and leaks, each in an interpreter of its own."""

import re
import subprocess
import sys
import textwrap

import pytest

import lemango as lm

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and /proc")


def run(script, *args):
    header = "import os, sys, pytest, numpy as np, networkx as nx, lemango as lm\nnp.random.seed(0)\n"
    command = [sys.executable, "-c", header + textwrap.dedent(script), *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-3000:]


def test_oversized_requests_are_refused_under_a_cap(tmp_path):
    run(
        """
        import resource, zipfile
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        path, star = [nx.path_graph(5000)], [nx.star_graph(5000)]
        many = lm.Graphs.from_edges([], np.ones(40_000, int))
        with zipfile.ZipFile(sys.argv[1], "w") as archive:
            archive.writestr("D_A.txt", "1, 2")
            archive.writestr("D_graph_indicator.txt", "1")
            archive.filelist[0].file_size = 1 << 40
        for way_out, request in [
            ("SampledWL", lambda: lm.HigherOrderWL(3).fit_transform(path)),
            ("SampledWL", lambda: lm.HigherOrderWL(60).fit(path)),
            ("SampledWL", lambda: lm.FiltrationKernel(lm.SetWL(3)).fit_transform(path)),
            ("lower k", lambda: lm.wl_hash(path, 3)),
            ("size=3", lambda: lm.Graphlet(5).fit_transform(star)),
            ("HashGraphKernel", lambda: lm.GraphHopper().fit_transform(path)),
            ("max_sets", lambda: lm.KGNNClassifier().fit(star * 2, [0, 1])),
            ("Nystroem", lambda: lm.WeisfeilerLeman().fit_transform(many)),
            ("lemango.dask", lambda: lm.WeisfeilerLeman().fit(many).transform(many)),
            ("FeatureMap", lambda: lm.KernelSVC().fit(many, np.arange(40_000) % 2)),
            ("numbered from 0", lambda: lm.Graphs.from_edges([(0, 10**9 - 1)], [10**9])),
            ("numbered from 0", lambda: lm.Graphs.from_edges([], [10**12])),
            ("D_A.txt", lambda: lm.load_tu(sys.argv[1])),
        ]:
            with pytest.raises(MemoryError, match=way_out):
                request()
        assert lm.WeisfeilerLeman().fit_transform(path) == 1
        """,
        tmp_path / "D.zip",
    )


@pytest.mark.parametrize(("limit", "headroom"), [("AS", 500), ("AS", 1600), ("DATA", 60)])
def test_a_tight_limit_is_an_error_or_no_hindrance(limit, headroom):
    run(
        """
        import resource
        held = open("/proc/self/status").read().partition({"AS": "VmSize:", "DATA": "VmData:"}[sys.argv[1]])[2]
        limit, headroom = getattr(resource, "RLIMIT_" + sys.argv[1]), int(sys.argv[2])
        resource.setrlimit(limit, ((int(held.split()[0]) << 10) + (headroom << 20), resource.RLIM_INFINITY))
        try:
            assert len(lm.HigherOrderWL(n_jobs=64).fit_transform(lm.make_csl()[0])) == 150 and headroom > 1000
        except MemoryError as error:
            assert "ulimit" in str(error) or "can be had" in str(error)
        resource.setrlimit(limit, (resource.RLIM_INFINITY,) * 2)
        assert len(lm.make_csl()[0]) == 150
        """,
        limit,
        headroom,
    )


def test_one_large_graph_does_not_count_for_every_thread():
    X = lm.Graphs.from_edges([], [10**6] + [1] * 1100)
    assert lm.VertexHistogram(n_jobs=256, normalize=False).diag(X)[:2].tolist() == [10**12, 1]


def test_an_empty_result_is_not_free_memory():
    def free():
        with pytest.raises(MemoryError) as refusal:
            lm.core.native.reserve(1e18, "everything", "")
        number, unit = re.search(r"and (\S+) (\w+) can be had", str(refusal.value)).groups()
        return float(number) * {"MB": 1e6, "GB": 1e9, "TB": 1e12}[unit]

    before = free()
    result = lm.core.native.empty((int(0.8 * before),), "the result", "", "uint8")
    assert free() < 0.6 * before
    del result
    assert free() > 0.6 * before


def test_tmpdir_is_obeyed_when_it_is_set_late(tmp_path):
    run(
        """
        import resource
        X = lm.Graphs.from_networkx([nx.gnm_random_graph(120, 300, seed=i) for i in range(200)])
        kernel = lm.HigherOrderWL(n_iter=4, n_jobs=1)
        kernel.fit_transform(X[:1])
        held = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_AS, (held + (600 << 20),) * 2)  # so that the features go to a file
        os.environ["TMPDIR"] = sys.argv[1] + "/später"
        with pytest.raises(MemoryError, match="später.*set TMPDIR"):
            kernel.fit_transform(X)
        os.mkdir(os.environ["TMPDIR"])
        assert np.allclose(kernel.fit_transform(X).diagonal(), 1)
        """,
        tmp_path,
    )


def test_ctrl_c_leaves_the_estimator_usable():
    run(
        """
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
        X, y = lm.make_csl()
        for estimator, slow in [(lm.HigherOrderWL(), {"k": 3, "n_iter": 100_000}), (lm.KGNNClassifier(epochs=1), {"epochs": 10**6})]:
            before = estimator.fit(X, y).transform(X[:3])
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            with pytest.raises(KeyboardInterrupt):
                estimator.set_params(**slow).fit_transform(X, y)
            assert (estimator.transform(X[:3]) == before).all()
        """
    )


def test_fork_after_a_call_is_an_error_and_before_one_is_fine():
    run(
        """
        import multiprocessing
        def in_child():
            with multiprocessing.get_context("fork").Pool(1) as pool:
                return pool.apply(lm.wl_hash, ([nx.path_graph(3)],))
        assert in_child() == lm.wl_hash([nx.path_graph(3)])
        with pytest.raises(RuntimeError, match="spawn.*set_forkserver_preload"):
            in_child()
        """
    )


def test_the_advice_on_forkserver_works(tmp_path):
    (tmp_path / "script.py").write_text(
        textwrap.dedent(
            """
            import multiprocessing, sys
            import lemango as lm
            X = lm.make_csl()[0][:2]  # at import, so in a server that preloads the script too
            if __name__ == "__main__":
                multiprocessing.set_forkserver_preload(sys.argv[1:])
                with multiprocessing.get_context("forkserver").Pool(1) as pool:
                    assert pool.apply(lm.wl_hash, (X,)).tolist() == lm.wl_hash(X).tolist()
            """
        )
    )
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True, timeout=120)


def test_memory_stays_flat():
    run(
        """
        X = lm.make_csl()[0][:8]
        def resident_after(calls):
            for _ in range(calls):
                lm.WeisfeilerLeman().fit(X).transform(X)
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        before = resident_after(1000)
        assert resident_after(10_000) - before < 8 << 20
        """
    )


def test_a_panic_is_an_exception():
    with pytest.raises(RuntimeError, match="internal error"):
        lm.core.native.call("no such operation")


def test_progress(capsys):
    X = lm.make_csl()[0]
    lm.WeisfeilerLeman().fit_transform(X)
    assert not capsys.readouterr().err
    lm.WeisfeilerLeman(progress=True).fit_transform(X)
    assert "100%" in capsys.readouterr().err


def test_threads_obey_the_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (lm.core.native.threads(None), lm.core.native.threads(3)) == (1, 3)
