"""Follows a page of the manual as a reader would. As a program, it does so with the bagbench that is on the PATH.

It saves the blocks that have a title, runs `sh` and `python` blocks in order, and checks `output` blocks. Commands in
`console` blocks need downloads, a cluster or a long time, so they are only parsed.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

BLOCK = re.compile(r'^```(\w+)(?: title="(\S+)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)")


def run_program(*arguments):
    done = subprocess.run(arguments, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def check_output(shown, printed):
    """Each line that the page shows must be a whole printed line, in order. The page may wrap a line, or skip some."""
    rest, lines = " ".join(shown.split()), [" ".join(line.split()) for line in printed.splitlines()]
    for line in filter(None, lines):
        if f"{rest} ".startswith(f"{line} "):
            rest = rest[len(line) + 1 :]
    assert shown.strip() and not rest, f"The page shows:\n{rest}\n\nThe command printed:\n{printed}"


def run_line(line, bagbench):
    program, *arguments = shlex.split(line, comments=True)
    start = {"bagbench": bagbench, "python": lambda *words: run_program(sys.executable, *words)}[program]
    status, out, error = start(*arguments)
    assert status == ("# exits with 1" in line), (line, out, error)
    return error + out


def follow(page, bagbench):
    """In the current folder. `bagbench` takes a command's arguments, and returns its status, output and errors."""
    text, names, printed = page.read_text(encoding="utf-8"), {}, ""
    for link, _ in LINK.findall(text):
        if link.endswith(".eval"):  # the reader is told to save these
            Path("logs").mkdir(exist_ok=True)
            shutil.copy(page.parent / link, "logs")
    for language, title, body in BLOCK.findall(text):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(body, names)
        elif language == "sh":
            printed = [run_line(line, bagbench) for line in body.splitlines()][-1]
        elif language == "output":
            check_output(body, printed)
        elif language == "console":
            for line in re.findall(r"^bagbench [^#\n]*", body, re.MULTILINE):
                run_line(f"{line} --help", bagbench)


if __name__ == "__main__":
    for given in [Path(name).resolve() for name in sys.argv[1:]]:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            follow(given, lambda *arguments: run_program("bagbench", *arguments))
        print(f"{given.name} runs as written.")
