"""Build the extension module with gopy, as one abi3 wheel that links no libpython.

``gopy build`` would link libpython, so this runs ``gopy gen`` and then the
remaining steps itself. An edit to the generated text that no longer applies
fails the build.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = Path("python/lemango/_go")
LIMITED_API = "-std=gnu11 -DPy_LIMITED_API=0x030A0000"


def edit(path: Path, *changes: tuple[str, str]) -> None:
    """Replace each pattern, which must occur, in a generated file."""
    text = path.read_text(encoding="utf-8")
    for pattern, replacement in changes:
        text, count = re.subn(pattern, replacement, text, flags=re.MULTILINE)
        if not count:
            raise RuntimeError(f"gopy's {path.name} no longer contains {pattern!r}")
    path.write_text(text, encoding="utf-8")


def build_extension(root: Path, work: Path) -> None:
    """Leave ``_bridge.abi3.so`` and its Python modules in ``work``, a folder of the Go module."""
    if not shutil.which("go"):
        raise RuntimeError("building lemango from source needs Go 1.26 or later: https://go.dev/dl/")
    environment = {**os.environ, "CGO_ENABLED": "1"}

    def run(*command: str, cwd: Path = work) -> str:
        return subprocess.run(
            command, cwd=cwd, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    generate = ["gen", "-no-make", f"-vm={sys.executable}", f"-output={work}", "-name=bridge"]
    run("go", "tool", "gopy", *generate, "lemango/pybind/bridge", cwd=root)
    link = "#cgo LDFLAGS: -undefined dynamic_lookup" if sys.platform == "darwin" else ""
    edit(
        work / "bridge.go",
        (r"^#cgo LDFLAGS:.*$", link),
        (r"^#cgo CFLAGS:", f"#cgo CFLAGS: {LIMITED_API}"),
        (r"^#include <Python.h>$", "#include <Python.h>\n#include <stdlib.h>\n#include <string.h>"),
        # Outside the limited API, and used only for callbacks and complex numbers, of which we have none.
        (r"PyMethod_Check\(obj\)", "0"),
        (r"v := C.PyComplex_AsCComplex\(o\)", "var v struct{ real, imag float64 }"),
    )
    run("go", "tool", "goimports", "-w", "bridge.go")
    run("go", "tool", "cgo", "-exportheader", "bridge_go.h", "--", *include_flags(), "bridge.go")
    run(sys.executable, "build.py")
    edit(work / "bridge.c", (r"PyAsyncMethods", "void"))
    for module in ("bridge.py", "go.py"):
        edit(work / module, (r"^os\.chdir\(.*\)$|^cwd = os\.getcwd\(\)$", ""))
    run("go", "build", "-buildmode=c-shared", "-trimpath", "-ldflags=-s -w", "-o", "_bridge.abi3.so", ".")


def include_flags() -> list[str]:
    """Return the C compiler's flags for Python's headers."""
    return [f"-I{sysconfig.get_paths()['include']}", *LIMITED_API.split()]


class GopyHook(BuildHookInterface[Any]):
    """Adds the extension to wheels, and to the source tree for editable installs."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Build the extension."""
        root = Path(self.root)
        (root / "build").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="gopy", dir=root / "build") as folder:
            build_extension(root, Path(folder))
            shutil.rmtree(root / PACKAGE, ignore_errors=True)
            (root / PACKAGE).mkdir()
            for name in ("__init__.py", "go.py", "bridge.py", "_bridge.abi3.so"):
                shutil.move(Path(folder, name), root / PACKAGE)
        platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
        build_data.update(pure_python=False, tag=f"cp310-abi3-{platform}")
        build_data["artifacts"].append(f"/{PACKAGE.as_posix()}/*")
