"""Prints the peak resident megabytes of a process that runs one method. Needs Linux.

Its arguments are a method, a preset, `True` or `False` for refinement, and photos.
"""

import sys

import popout
from benchmarks.usage import resident_megabytes


def main() -> None:
    method, preset, refine, *photos = sys.argv[1:]
    pipeline = popout.Pipeline(method, preset=preset, refine=refine == "True")
    for photo in photos:
        _ = pipeline(photo).map
    print(round(resident_megabytes(peak=True)))


if __name__ == "__main__":
    main()
