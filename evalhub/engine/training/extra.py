from importlib.util import find_spec

NO_EXTRA = 'Training needs the "train" extra. In a clone, run: pip install ".[train]"'


def is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "trl", "peft"))
