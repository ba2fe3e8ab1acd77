"""Every example in the docstrings, the README and the manual runs."""

import doctest
import importlib
import os
import pkgutil
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack

import pytest
from conftest import ROOT

import lemango as lm
from lemango.cli import main

MODULES = [
    module.name
    for module in pkgutil.walk_packages(lm.__path__, "lemango.")
    if "._" not in module.name and "pyg_export" not in module.name
]
DATA = {"MUTAG.zip": "tu", "ENZYMES.zip": "tu", "delaney-processed.csv": "molecules", "BBBP.csv": "molecules"}
EXACT_OUTPUT = ("grakel", "recipes")  # pages whose examples must print what is shown


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


PAGES = [
    pytest.param(
        page,
        id=page.stem,
        marks=[pytest.mark.torch] * any("import torch" in code for _, code in blocks(page)),
    )
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if blocks(page)
]


def test_docstrings():
    results = [doctest.testmod(importlib.import_module(name), extraglobs={"lm": lm}) for name in MODULES]
    assert sum(result.attempted for result in results) > 40 and not any(result.failed for result in results)


def run_shell(line):
    words = shlex.split(line, comments=True)
    if words[0] == "lemango":
        assert main(words[1:]) == 0
    elif words[0] == "python":
        subprocess.run([sys.executable, *words[1:]], check=True)
    else:  # these build or run this very suite; .ci/run runs them in earnest
        assert words[0] == "make"
        subprocess.run(["make", "--dry-run", *words[1:]], cwd=ROOT, check=True, capture_output=True)


def run_go(code, folder):
    (folder / "main.go").write_text(code, "utf-8")
    subprocess.run(["go", "build", "-o", folder / "program", folder / "main.go"], cwd=ROOT, check=True)
    if "ListenAndServe" not in code:  # test_languages.py talks to the server
        subprocess.run([folder / "program"], check=True)


def run_c(code, folder):
    (folder / "main.c").write_text(code, "utf-8")
    subprocess.run(["make", "-s", "lib"], cwd=ROOT, check=True)
    flags = [f"-I{ROOT}/build", f"-L{ROOT}/build", "-llemango", f"-Wl,-rpath,{ROOT}/build"]
    subprocess.run([os.environ.get("CC", "cc"), "main.c", *flags, "-o", "program"], check=True)
    subprocess.run([folder / "program"], check=True)


@pytest.mark.parametrize("page", PAGES)
def test_page(page, tmp_path, monkeypatch, request, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LEMANGO_DATA", str(tmp_path))
    text, names = "".join(code for _, code in blocks(page)), {}
    for file, folder in DATA.items():
        if file.partition(".")[0] in text:
            (tmp_path / file).symlink_to(request.getfixturevalue("shared") / "data" / folder / file)
    with ExitStack() as stack:
        if "SCHEDULER" in text:
            from distributed import LocalCluster

            cluster = stack.enter_context(LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None))
            monkeypatch.setenv("SCHEDULER", cluster.scheduler_address)
        for language, code in blocks(page):
            if language == "python":
                exec(compile(code, page.name, "exec"), names)
            elif language == "sh":
                for line in code.splitlines():
                    run_shell(line)
            elif language == "text" and page.stem in EXACT_OUTPUT:
                assert capsys.readouterr().out == code
            elif language != "text":  # which shows output
                {"go": run_go, "c": run_c}[language](code, tmp_path)
