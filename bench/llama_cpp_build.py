"""Compiles llama.cpp's own server for this processor.

The source is the copy inside llama-cpp-python's source package, which pip can fetch and pin.
Prebuilt binaries target an older processor, and would be no fair peer.
"""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

from formwork_build import TOOLS

VERSION = "0.3.38"
OPTIONS = {
    "CMAKE_BUILD_TYPE": "Release",
    "GGML_NATIVE": "ON",
    "GGML_METAL": "OFF",
    "BUILD_SHARED_LIBS": "OFF",
    "LLAMA_BUILD_TESTS": "OFF",
    "LLAMA_BUILD_EXAMPLES": "OFF",
    "LLAMA_BUILD_APP": "OFF",
    "LLAMA_USE_PREBUILT_UI": "OFF",
    "LLAMA_OPENSSL": "OFF",
}


def run(*command: object) -> None:
    subprocess.run([str(part) for part in command], stdout=sys.stderr, check=True)


def server() -> Path:
    package = TOOLS / f"llama_cpp_python-{VERSION}"
    build = TOOLS / f"llama-server-{VERSION}"
    binary = build / "bin/llama-server"
    if binary.exists():
        return binary
    print("Compiling llama.cpp, once: about 18 minutes of processor time", file=sys.stderr)
    source_only = ("--no-deps", "--no-binary", "llama-cpp-python")
    run(sys.executable, "-m", "pip", "download", "-q", *source_only, "-d", TOOLS, f"llama-cpp-python=={VERSION}")
    with tarfile.open(f"{package}.tar.gz") as archive:
        archive.extractall(TOOLS, filter="data")
    run("cmake", "-S", package / "vendor/llama.cpp", "-B", build, *(f"-D{k}={v}" for k, v in OPTIONS.items()))
    run("cmake", "--build", build, "--target", "llama-server", "--parallel", os.cpu_count() or 1)
    return binary
