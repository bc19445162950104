"""What to say when a command needs a package that the light install for CI leaves out."""

import re

_PACKAGE_OF_MODULE = {
    "backports": "backports.zstd",
    "bs4": "beautifulsoup4",
    "ot": "POT",
    "scikit_posthocs": "scikit-posthocs",
    "sklearn": "scikit-learn",
    "tomli_w": "tomli-w",
}


def how_to_install(error: ModuleNotFoundError) -> str:
    module = (error.name or "").partition(".")[0]
    package = _PACKAGE_OF_MODULE.get(module, module)
    message = f"This needs the package {package}, which is not installed. Install it with: pip install {package}"
    if len(absent := _absent_dependencies()) > 1:
        message += f"\nTo get all that bagbench can use, install these: pip install {' '.join(absent)}"
    return message


def _absent_dependencies() -> list[str]:
    """Of those that a plain install brings on every version of Python."""
    from importlib.metadata import distributions, requires

    names = [re.split(r"[^\w.-]", line)[0] for line in requires("bagbench") or () if ";" not in line]
    return [name for name in names if not list(distributions(name=name))]
