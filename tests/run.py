"""Install what the tests need into `.venv`, then run them. Arguments go to pytest."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import run_proxy

if __name__ == "__main__":
    run_proxy.install("test")
    os.chdir(run_proxy.ROOT)
    # Two more than the cores, because many tests wait for a timeout.
    workers = ["-n", str((os.cpu_count() or 1) + 2), "--dist", "worksteal"]
    run_proxy.run_in_venv(["-m", "pytest", *workers, *sys.argv[1:]])
