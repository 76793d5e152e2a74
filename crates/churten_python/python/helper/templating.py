"""Filter, test and lookup plugins."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from ansible._internal._templating._engine import TemplateEngine, TemplateOptions
from ansible._internal._templating._errors import AnsibleTemplatePluginLoadError, AnsibleTemplatePluginNotFoundError
from ansible._internal._templating._jinja_bits import _new_context
from ansible._internal._templating._jinja_common import JinjaCallContext
from ansible._internal._templating._jinja_plugins import _LookupContext
from ansible._internal._templating._utils import TemplateContext
from ansible.module_utils.common.collections import is_sequence
from ansible.plugins import loader as loaders
from ansible.template import Templar

from . import preloading, project
from .stand_in import Exchange
from .variables import Variables


def _function(kind: str, name: str) -> Any:
    try:
        return preloading.function(kind, name)
    except KeyError:
        return None
    except Exception as error:
        raise AnsibleTemplatePluginLoadError(kind, name) from error


def find_function(kind: str, name: str) -> str | None:
    """The full name of a filter or test, if there is one."""
    plugin = _function(kind, name)
    return str(plugin.ansible_name) if plugin else None


@contextlib.contextmanager
def _inside_template() -> Iterator[TemplateEngine]:
    engine = TemplateEngine(loader=project.loader(), variables=Variables())
    template = TemplateContext(template_value=None, templar=engine, options=TemplateOptions.DEFAULT)
    with template, JinjaCallContext(accept_lazy_markers=False):
        yield engine


def call_function(kind: str, name: str, arguments: dict[str, Any]) -> Any:
    plugin = _function(kind, name)
    if plugin is None:
        raise AnsibleTemplatePluginNotFoundError(kind, name)
    with _inside_template() as engine:
        leading = _leading_arguments(plugin.j2_function, engine)
        return Exchange().call(plugin, lambda a, k: plugin.j2_function(*leading, *a, **k), **arguments)


def _leading_arguments(function: Any, engine: TemplateEngine) -> list[Any]:
    """What a function asks of Jinja with `pass_environment` and its like."""
    wanted = getattr(function, "jinja_pass_arg", None)
    if wanted is None:
        return []
    if wanted.name == "environment":
        return [engine.environment]
    context = _jinja_context(engine)
    return [context if wanted.name == "context" else context.eval_ctx]


def _jinja_context(engine: TemplateEngine) -> Any:
    environment = engine.environment
    return _new_context(
        environment=environment,
        template_name=None,
        blocks={},
        jinja_vars=engine.available_variables,
        jinja_globals=environment.globals,
    )


def lookup(name: str, arguments: dict[str, Any], is_loop: bool) -> Any:
    with _inside_template() as engine:
        templar = Templar._from_template_engine(engine)
        try:
            plugin = loaders.lookup_loader.get(name, loader=project.loader(), templar=templar)
        except Exception as error:
            raise AnsibleTemplatePluginLoadError("lookup", name) from error
        if plugin is None:
            raise AnsibleTemplatePluginNotFoundError("lookup", name)

        def run(terms: list[Any], options: dict[str, Any]) -> Any:
            with _LookupContext(invoked_as_with=is_loop):
                found = plugin.run(terms, variables=engine.available_variables, **options)
            if not is_sequence(found):
                raise TypeError(f"returned {type(found)} instead of {list}")
            return found

        return Exchange().call(plugin, run, **arguments)


def use_object(operation: str, arguments: dict[str, Any]) -> Any:
    """Does something for a template to an object that a plugin has returned, which is the first argument."""

    def run(operands: list[Any], keywords: dict[str, Any]) -> Any:
        subject, *rest = operands
        if operation == "attribute":
            return [getattr(subject, rest[0])] if hasattr(subject, rest[0]) else []
        if operation == "call":
            return subject(*rest, **keywords)
        return bool(subject == rest[0]) if operation == "equals" else str(subject)

    with _inside_template():
        return Exchange().call(None, run, **arguments)
