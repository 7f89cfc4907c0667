"""Thread settings that belong to the whole process, and so only to the command."""

import os


def one_blas_thread() -> None:
    """Call before NumPy is imported. Photos run in parallel, and BLAS's pool would fight them."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
