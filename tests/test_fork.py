import os
import subprocess
import sys

import pytest

CODE = """
import os, signal, time, cv2, numpy
from popout import Pipeline
cv2.setNumThreads(4)
cv2.resize(numpy.zeros((2000, 2000), numpy.uint8), (900, 900))
time.sleep(0.2)
if not os.fork():
    signal.alarm(60)
    Pipeline("center")(numpy.zeros((900, 900), numpy.uint8)).map
    os._exit(0)
os._exit(os.wait()[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
@pytest.mark.parametrize("limit", ["1", "2"])
def test_a_thread_limit_does_not_hang_a_forked_process(limit):
    subprocess.run(
        [sys.executable, "-c", CODE], env=os.environ | {"OMP_NUM_THREADS": limit}, check=True
    )
