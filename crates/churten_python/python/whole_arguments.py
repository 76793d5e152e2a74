"""Sent to hosts with ansible-core's library: a list or dict given to a parameter with no type arrives whole."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def keeping_structure(validate: Callable[..., Any]) -> Callable[..., Any]:
    def validate_types(argument_spec: dict[str, Any], parameters: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        # A parameter with choices wants one of them, which no list is.
        whole = {
            name: {**spec, "type": "raw"}
            for name, spec in argument_spec.items()
            if spec.get("type") is None and not spec.get("choices") and isinstance(parameters.get(name), (list, dict))
        }
        return validate({**argument_spec, **whole}, parameters, *args, **kwargs)

    return validate_types
