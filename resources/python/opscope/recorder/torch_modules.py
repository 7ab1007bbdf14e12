"""Lists the modules of the models that ran, with their own names and their parameters."""

from __future__ import annotations

import gc
from typing import Any

# These hold a model in one attribute, whose name the user has never written.
_WRAPPERS = {"OptimizedModule": "_orig_mod", "DistributedDataParallel": "module", "DataParallel": "module",
             "FullyShardedDataParallel": "_fsdp_wrapped_module", "CheckpointWrapper": "_checkpoint_wrapped_module"}


def _children_of(module: Any) -> list[tuple[str, Any]]:
    return [(name, child) for name, child in vars(module).get("_modules", {}).items() if child is not None]


def _models(torch: Any, labels: dict[int, str]) -> list[Any]:
    """Returns the outermost modules of which any part ran. If none did, as in a graph's replay, it returns them all."""
    modules = [each for each in gc.get_objects()
               if issubclass(type(each), torch.nn.Module) and "_modules" in vars(each)]
    inner = {id(child) for module in modules for _, child in _children_of(module)}
    outermost = [module for module in modules if id(module) not in inner]
    ran = [model for model in outermost if any(id(module) in labels for module in model.modules())]
    # A model that ran as a whole gives the names to the parts that it shares with one that did not.
    ran.sort(key=lambda model: (id(model) not in labels, labels.get(id(model), "")))
    return ran or [model for model in outermost if not isinstance(model, torch.fx.GraphModule)]


def _shape_of(parameter: Any) -> list[int] | None:
    try:
        return [int(size) for size in parameter.shape]
    except RuntimeError:  # A lazy module that has never run has no shapes yet.
        return None


def describe_modules(torch: Any, labels: dict[int, str]) -> dict[str, Any]:
    """Returns the members `modules` and `parameters` that docs/stored-formats.md describes."""
    modules: list[list[Any]] = []
    parameters: list[list[Any]] = []
    seen: set[int] = set()
    model_counts: dict[str, int] = {}
    # Each entry is a module, its parent's position, and its name within the model, which is empty for the model itself.
    pending = [(model, -1, "") for model in reversed(_models(torch, labels))]
    while pending:
        module, parent, name = pending.pop()
        if id(module) in seen:
            continue
        seen.add(id(module))
        kind = type(module).__name__
        title = name
        if not name or kind in _WRAPPERS:
            title = kind
        if not name:
            model_counts[kind] = model_counts.get(kind, 0) + 1
            title += f"_{model_counts[kind]}" if model_counts[kind] > 1 else ""
        position = len(modules)
        modules.append([parent, title, labels.get(id(module), "")])
        for own_name, parameter in vars(module).get("_parameters", {}).items():
            shape = None if parameter is None or id(parameter) in seen else _shape_of(parameter)
            if shape is not None:
                seen.add(id(parameter))
                parameters.append([position, own_name, shape, bool(parameter.requires_grad)])
        for own_name, child in reversed(_children_of(module)):
            is_wrapped = _WRAPPERS.get(kind) == own_name
            pending.append((child, position, name if is_wrapped else f"{name}.{own_name}".lstrip(".")))
    return {"modules": modules, "parameters": parameters}
