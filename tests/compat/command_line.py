"""Each command's flags, from its help: kinds, choices and defaults, but none of the wording."""

import re

from program import run

FLAG = re.compile(r"^  --(?:\[no-\])?([a-z0-9-]+)((?: \S+)*)(.*(?:\n {8,}.*)*)", re.MULTILINE)


def flags_of(command):
    """For each flag's name: what stands for its value, and its default."""
    return {
        name: (value.strip(), "".join(re.findall(r"\(default: (.*)\)\Z", text)))
        for name, value, text in FLAG.findall(run(command, "--help-all").stdout)
    }


def choices_in(value):
    return value.split("|") if "|" in value else []


def described():
    overview = run("--help").stdout
    yield from (f"regard {flag}" for flag in re.findall(r"^  (--[a-z-]+) ", overview, re.MULTILINE))
    for command in re.findall(r"^  ([a-z]+) ", overview, re.MULTILINE):
        yield f"regard {command}"
        if run(command, "--help").stdout.split("\n")[0].endswith("..."):
            yield f"regard {command} takes operands"
        for name, (value, default) in flags_of(command).items():
            flag = f"regard {command} --{name}"
            kind = "a switch" if not value else "a list" if value.endswith("...") else "one value"
            default = "chosen" if " " in default else default  # such as "from the data"
            yield f"{flag} is {kind}" + (f", by default {default}" if default else "")
            yield from (f"{flag} may be {choice}" for choice in choices_in(value))
