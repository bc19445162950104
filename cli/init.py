from pathlib import Path
from typing import Annotated

from typer import Argument

from .terminal import say


def init(folder: Annotated[Path, Argument(help="The folder to write the two files in.")] = Path()) -> None:
    """Write an example study that you can run and edit.

    A study is a TOML file that lists datasets and methods. This writes study.toml and my_method.py.

    \b
    Example:
      bagbench init mine
    """
    from ..data.files import InputError, write_file

    starters = [Path(__file__).parent / "starter" / name for name in ("study.toml", "my_method.py")]
    for starter in starters:
        if (folder / starter.name).exists():
            raise InputError(
                f"{folder / starter.name}: exists, and is left alone. Give `bagbench init` another folder."
            )
    for starter in starters:
        write_file(folder / starter.name, starter.read_bytes())
        say(f"Wrote {folder / starter.name}")
    say(f"Next: bagbench run {folder / 'study.toml'} --out {folder / 'runs' / 'mine'}")
