"""Run a `console` block of the docs, and hold what it prints against what the page shows."""

import re
import shlex
import subprocess
import sys


def matches(shown, printed):
    """`...` stands for any text within a line; alone on a line, for any number of lines."""
    lines = [line.rstrip() for line in shown.splitlines()]
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in lines
    )
    return bool(
        re.fullmatch(pattern, "".join(f"{line.rstrip()}\n" for line in printed.strip("\n").splitlines()))
    )


def run_block(text):
    for step in re.split(r"(?m)^\$ ", text.replace("\\\n", ""))[1:]:
        line, _, shown = step.partition("\n")
        program, *arguments = shlex.split(line, comments=True)
        command = [sys.executable, "-u", *{"python": [], "cfgkit": ["-m", "cfgkit"]}[program], *arguments]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        code = re.search(r"# exits (\d)", line)
        assert done.returncode == (int(code[1]) if code else 0), f"$ {line}\n{done.stdout}"
        printed = re.sub(r"(?m)^Installing Hydra .*\n", "", done.stdout)  # by whichever test comes first
        assert matches(shown, printed), f"$ {line}\nThe page shows:\n{shown}\nIt printed:\n{printed}"
