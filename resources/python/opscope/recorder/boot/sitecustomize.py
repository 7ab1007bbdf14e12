"""Python runs this file as it starts, because `opscope record` has put its folder on PYTHONPATH.

Every Python process of the command runs it, launchers and workers too. So it does as little as it can until the process
imports PyTorch or JAX, and it stays valid in any Python 3.
"""

import os
import sys

# Importing typing would slow the start of every process.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BOOT_FOLDER = os.path.dirname(os.path.abspath(__file__))
# The program may have an opscope module of its own, so the recorder is loaded under another name.
_PACKAGE = "_opscope_recorder"


def _tell(kind: str, text: str = "") -> None:
    """Adds a line to the messages, as messages.py does once the recorder is loaded."""
    try:
        with open(os.environ["OPSCOPE_RECORD_MESSAGES"], "ab") as file:
            file.write("{}\t{}\n".format(kind, text).encode(errors="replace"))
    except (KeyError, OSError):
        pass


def _attach(framework: str) -> None:
    import importlib.util

    try:
        if _PACKAGE not in sys.modules:
            path = os.path.join(os.path.dirname(_BOOT_FOLDER), "__init__.py")
            spec = importlib.util.spec_from_file_location(_PACKAGE, path)
            assert spec is not None
            sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
        importlib.import_module(_PACKAGE + ".unedited").attach(framework)
    except Exception as error:
        _tell("note", "the recorder could not be loaded into {}: {!r}".format(sys.executable, error))


class _AttachingLoader:
    """Stands in for a framework's loader until the framework has been imported."""

    def __init__(self, loader: "Any") -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "Any") -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _attach(module.__name__)


class _FrameworkFinder:
    """Finds nothing itself. It asks the other finders for a framework, and wraps the loader that they name."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        # The recorder must give way to cProfile. It finds one that was imported before it by itself.
        if name not in ("torch", "jax") and not (name == "cProfile" and _PACKAGE in sys.modules):
            return None
        for finder in sys.meta_path:
            spec = None if finder is self or not hasattr(finder, "find_spec") else finder.find_spec(name, path, target)
            if spec is not None:
                if spec.loader is not None:
                    setattr(spec, "loader", _AttachingLoader(spec.loader))
                return spec
        return None


def _run_hidden_sitecustomize() -> None:
    """Takes this folder off the path, and imports the sitecustomize that it hid, if there is one."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _BOOT_FOLDER]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)


if "OPSCOPE_RECORD" in os.environ:
    _tell("python")
    sys.meta_path.insert(0, _FrameworkFinder())
_run_hidden_sitecustomize()
