"""Every speed benchmark in turn, each beside its peer: `make bench`, or `python -m benchmarks NAME...`.

`python -m benchmarks clinical` gives the accuracy on real patients instead.
"""

import os
import subprocess
import sys

# True where the comparison is of CPU time, which idle threads would inflate.
ON_ONE_THREAD = {
    "transcription": False,
    "face_liveness": True,
    "face_speed": True,
    "face_training": True,
    "voice": True,
    "sweep": True,
    "scaling": True,
    "whole_path": False,
    "large_study": False,
}

for name in sys.argv[1:] or ON_ONE_THREAD:
    print(f"\n## {name}\n", flush=True)
    threads = {"OMP_NUM_THREADS": "1"} if ON_ONE_THREAD.get(name) else {}
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=os.environ | threads, check=True)
