"""How lit runs the tests: `lit test`; `-Dbuild=DIR` picks another build tree, and `-Dcc=clang-19` another compiler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import lit.formats

# lit puts these two into the namespace of a configuration file.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

root = Path(__file__).resolve().parent.parent
build = Path(lit_config.params.get("build", root / "build")).resolve()
cc = lit_config.params.get("cc", "gcc")
llvm_tools = Path((build / "llvm-tools.txt").read_text().strip())


def has_gpu() -> bool:
    listing = subprocess.run([build / "bin/prange", "--list-devices"], capture_output=True, text=True, check=False)
    return "gpu 0:" in listing.stdout


config.name = "prange"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".test"]
config.excludes = ["Inputs", "cases", "fuzz"]
config.test_source_root = str(root / "test")
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join([str(build / "bin"), os.environ["PATH"], str(llvm_tools)])
config.environment["OMP_WAIT_POLICY"] = "passive"
config.environment["PRANGE_CC"] = cc

config.substitutions += [
    ("%prange_include", str(build / "include")),
    ("%prange_lib", str(build / "lib")),
    ("%prange", str(build / "bin/prange")),
    ("%cc", cc),
    ("%clang", str(llvm_tools / "clang")),
    ("%python", sys.executable),
    ("%build", str(build)),
    ("%root", str(root)),
]

config.available_features.add(os.uname().machine)
for program in ("autoreconf", "ccache", "chromium", "meson", "mpirun"):
    if shutil.which(program):
        config.available_features.add(program)
if (build / "lib/libprange_cuda.a").exists():
    config.available_features.add("nvcc")
    if has_gpu():
        config.available_features.add("gpu")
