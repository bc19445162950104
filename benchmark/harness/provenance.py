"""What a result was computed with."""

import hashlib
import importlib.metadata
import platform
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

from joblib import cpu_count

_PACKAGES = ("bagbench", "numpy", "scipy", "scikit-learn", "numba", "POT")


@cache
def hardware() -> str:
    processor = platform.processor() or platform.machine()
    if (info := Path("/proc/cpuinfo")).exists():
        facts = dict(re.findall(r"^(model name|cpu family|model)\s*: (.+)$", info.read_text(), re.MULTILINE))
        if len(facts) == 3:
            processor = f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"
    return f"{processor}, {platform.system()}"


def machine_name() -> str:
    """The hardware, and a tag that tells two hosts apart without naming either."""
    return f"{hardware()} #{hashlib.sha256(platform.node().encode()).hexdigest()[:6]}"


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: importlib.metadata.version(name) for name in _PACKAGES}


def environment() -> dict[str, Any]:
    return {"hardware": hardware(), "cores": cpu_count(), "versions": versions()}


def peak_bytes() -> int:
    """This process's peak resident memory, or 0 where the system does not say."""
    if (status := Path("/proc/self/status")).exists():  # ru_maxrss would start from the parent's
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)|$", status.read_text())[0] or 0)
    if sys.platform != "darwin":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
