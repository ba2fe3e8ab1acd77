"""Build the extension module with gopy, as one abi3 wheel that links no libpython.

``gopy build`` would link libpython, so this runs ``gopy gen`` and then the
remaining steps itself. An edit to the generated text that no longer applies
fails the build.

The system's C compiler builds for this machine. With ``LEMANGO_MANYLINUX`` set to
``x86_64`` or ``aarch64``, Zig's builds for any Linux on that processor.
"""

from __future__ import annotations

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = Path("python/lemango/_go")
LIMITED_API = "-std=gnu11 -DPy_LIMITED_API=0x030A0000"
INCLUDE = Path(sysconfig.get_paths()["include"])
GOARCH = {"x86_64": "amd64", "aarch64": "arm64", "arm64": "arm64"}


class Target(NamedTuple):
    """The systems that a wheel is for, and how to build for them."""

    tag: str
    environment: dict[str, str]
    link_flags: str = ""
    extension: str = "_bridge.abi3.so"


def manylinux(machine: str) -> Target:
    """Return the target for every Linux with glibc 2.17 or later."""
    if sys.platform != "linux" or machine not in ("x86_64", "aarch64"):
        raise RuntimeError(
            f"LEMANGO_MANYLINUX takes x86_64 or aarch64, on Linux; got {machine!r} on {sys.platform}"
        )
    import ziglang

    zig = Path(ziglang.__file__).with_name("zig")
    # Debian keeps pyconfig.h in a folder of the system's, which Zig does not search.
    compiler = f'"{zig}" cc -target {machine}-linux-gnu.2.17 -idirafter "{INCLUDE.parent}"'
    return Target(f"manylinux_2_17_{machine}", {"CC": compiler, "GOARCH": GOARCH[machine]})


def chosen_target() -> Target:
    """Return the target that ``LEMANGO_MANYLINUX`` names, or else this machine."""
    if os.environ.get("LEMANGO_MANYLINUX"):
        return manylinux(os.environ["LEMANGO_MANYLINUX"])
    if sys.platform == "darwin":  # Python may be universal and run on older systems; what Go builds does not
        machine = platform.machine()
        environment = {"GOARCH": GOARCH[machine], "MACOSX_DEPLOYMENT_TARGET": "12.0"}
        return Target(f"macosx_12_0_{machine}", environment, "-undefined dynamic_lookup")
    tag = re.sub(r"[-.]", "_", sysconfig.get_platform())
    if sys.platform == "win32":  # a DLL must name its library; python3.dll serves every version
        environment = {"CGO_CPPFLAGS": "-DMS_WIN64="}  # older headers define it for Microsoft's compiler only
        libraries = Path(sys.base_prefix, "libs").as_posix()
        return Target(tag, environment, f'"-L{libraries}" -lpython3', "_bridge.pyd")
    return Target(tag, {})


def edit(path: Path, *changes: tuple[str, str]) -> None:
    """Replace each pattern, which must occur, in a generated file."""
    text = path.read_text(encoding="utf-8")
    for pattern, replacement in changes:
        text, count = re.subn(pattern, replacement, text, flags=re.MULTILINE)
        if not count:
            raise RuntimeError(f"gopy's {path.name} no longer contains {pattern!r}")
    path.write_text(text, encoding="utf-8")


def build_extension(root: Path, work: Path, target: Target | None = None) -> None:
    """Leave the extension and its Python modules in ``work``, a folder of the Go module."""
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise RuntimeError(
            "lemango does not support free-threaded Python, which cannot load an abi3 extension. "
            "Use the standard build of Python; lemango computes on all cores there too."
        )
    if not shutil.which("go"):
        raise RuntimeError("building lemango from source needs Go 1.26 or later: https://go.dev/dl/")
    target = target or chosen_target()

    def run(*command: str, cwd: Path = work, settings: dict[str, str] | None = None) -> None:
        environment = {**os.environ, "CGO_ENABLED": "1", **(settings or {})}
        subprocess.run(command, cwd=cwd, env=environment, check=True, stdout=subprocess.DEVNULL)

    generate = ["gen", "-no-make", f"-vm={sys.executable}", f"-output={work}", "-name=bridge"]
    run("go", "tool", "gopy", *generate, "lemango/pybind/bridge", cwd=root)
    edit(
        work / "bridge.go",
        (r"^#cgo LDFLAGS:.*$", f"#cgo LDFLAGS: {target.link_flags}"),
        (r"^#cgo CFLAGS:", f"#cgo CFLAGS: {LIMITED_API}"),
        (r"^#include <Python.h>$", "#include <Python.h>\n#include <stdlib.h>\n#include <string.h>"),
        # Outside the limited API, and used only for callbacks and complex numbers, of which we have none.
        (r"PyMethod_Check\(obj\)", "0"),
        (r"v := C.PyComplex_AsCComplex\(o\)", "var v struct{ real, imag float64 }"),
        (r"C\.long\(size\)", "C.Py_ssize_t(size)"),  # long has 32 bits on Windows
    )
    run("go", "tool", "goimports", "-w", "bridge.go")
    run(
        "go",
        "tool",
        "cgo",
        "-exportheader",
        "bridge_go.h",
        "--",
        f"-I{INCLUDE}",
        *LIMITED_API.split(),
        "bridge.go",
    )
    run(sys.executable, "build.py")
    edit(
        work / "bridge.c",
        (r"PyAsyncMethods", "void"),
        (r"PyObject\* PyInit_", "PyMODINIT_FUNC PyInit_"),  # which exports it on Windows
    )
    for module in ("bridge.py", "go.py"):
        edit(work / module, (r"^os\.chdir\(.*\)$|^cwd = os\.getcwd\(\)$", ""))
    build = ["build", "-buildmode=c-shared", "-trimpath", "-ldflags=-s -w", "-o", target.extension]
    run("go", *build, ".", settings=target.environment)


class GopyHook(BuildHookInterface[Any]):
    """Adds the extension to wheels, and to the source tree for editable installs."""

    def dependencies(self) -> list[str]:
        """Ask for Zig only where it is used."""
        return ["ziglang>=0.14"] if os.environ.get("LEMANGO_MANYLINUX") else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Build the extension."""
        root, target = Path(self.root), chosen_target()
        (root / "build").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="gopy", dir=root / "build") as folder:
            build_extension(root, Path(folder), target)
            shutil.rmtree(root / PACKAGE, ignore_errors=True)
            (root / PACKAGE).mkdir()
            for name in ("__init__.py", "go.py", "bridge.py", target.extension):
                shutil.move(Path(folder, name), root / PACKAGE)
        build_data.update(pure_python=False, tag=f"cp310-abi3-{target.tag}")
        build_data["artifacts"].append(f"/{PACKAGE.as_posix()}/*")
