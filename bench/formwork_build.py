"""Builds Formwork, and finds the Java that runs it."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
JAVA_VERSION = 25
JDK_PATTERNS = ("usr/lib/jvm/*", "Library/Java/JavaVirtualMachines/*/Contents/Home", "opt/homebrew/opt/openjdk*")


def java() -> list[str]:
    """The command that starts a new enough Java with the Vector API."""
    homes = [Path(os.environ["JAVA_HOME"])] if "JAVA_HOME" in os.environ else []
    homes += [home for pattern in JDK_PATTERNS for home in sorted(Path("/").glob(pattern))]
    homes += sorted(Path.home().glob(".sdkman/candidates/java/*"))
    for launcher in (home / "bin/java" for home in homes):
        if launcher.exists():
            banner = subprocess.run([launcher, "-version"], capture_output=True, text=True, check=False).stderr
            version = re.search(r'version "(\d+)', banner)
            if version and int(version[1]) >= JAVA_VERSION:
                return [str(launcher), "--add-modules=jdk.incubator.vector"]
    sys.exit(f"No JDK {JAVA_VERSION} was found. Install one, or point JAVA_HOME at it.")


def jar() -> Path:
    print("Building Formwork", file=sys.stderr)
    command = ["./mvnw", "--quiet", "--batch-mode", "-Dmaven.test.skip", "-Dspring-javaformat.skip", "package"]
    subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)
    return ROOT / "target/formwork.jar"
