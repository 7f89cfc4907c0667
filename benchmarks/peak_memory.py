"""Prints the peak resident megabytes of a process that runs one method. Needs Linux.

Its arguments are a method, a preset, `True` or `False` for refinement, and photos.
"""

import sys
from pathlib import Path

import popout


def main() -> None:
    method, preset, refine, *photos = sys.argv[1:]
    pipeline = popout.Pipeline(method, preset=preset, refine=refine == "True")
    for photo in photos:
        _ = pipeline(photo).map
    # getrusage would report the parent's peak, if that is higher.
    kibibytes = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    print(round(int(kibibytes) * 1024 / 1e6))


if __name__ == "__main__":
    main()
