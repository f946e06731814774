"""The command-line tests that make no sense of the program for Windows."""

import signal
from fnmatch import fnmatch

# Each is FILE::TEST, without the "test_" of either.
UNIX_ONLY = {
    "Wine does not know a file that Unix opened": ["mistaken_work::standard_input_is_not_*"],
    "it has no pictures, GPUs or MPI": ["pictures::*", "encoders::*", "gpu::*", "scaling::*"],
    "it is of the packages for Linux, or runs a shell": [
        "installed::*",
        "machine::*",
        "tutorials::*",
        "papers_example::*",
        "npm_package::*",
    ],
    "it sets limits or sends signals that Windows lacks": [
        "faults::*",
        "*::a_hang_up_*",
        "*_under_a_cap_*",
        "limits::*",
        "*::a_full_disk_*",
        "lines::a_reader_that_leaves_*",
    ],
}


def why_not_on_windows(item):
    name = f"{item.path.stem.removeprefix('test_')}::{item.originalname.removeprefix('test_')}"
    if hasattr(item, "callspec") and item.callspec.params.get("stop") is signal.SIGTERM:
        return "Wine passes on no SIGTERM"
    for reason, patterns in UNIX_ONLY.items():
        if any(fnmatch(name, pattern) for pattern in patterns):
            return reason
    return None
