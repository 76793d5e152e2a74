"""Inventory plugins and vars plugins."""

from __future__ import annotations

from typing import Any

from ansible._internal._datatag._tags import Origin
from ansible.errors import AnsibleError
from ansible.inventory.manager import _InventoryDataWrapper
from ansible.plugins import loader as loaders
from ansible.plugins.inventory import Cacheable
from ansible.utils.display import Display
from ansible.utils.vars import combine_vars
from ansible.vars.plugins import _plugin_should_run as should_run
from ansible.vars.plugins import _prime_vars_loader

from . import hosts, project


def parse(name: str, source: str, known: dict[str, Any], use_cache: bool) -> dict[str, Any] | None:
    """Run a plugin on top of the `known` inventory. Returns the outcome, or nothing if the source is not for it."""
    plugin = loaders.inventory_loader.get(name)
    if plugin is None:
        raise AnsibleError(f"the inventory plugin {name} cannot be loaded, and is left out")
    if not _accepts(plugin, source):
        return None
    inventory = hosts.restore(known)
    inventory.processed_sources = list(known["sources"])
    inventory.current_source = source
    origin = Origin(description=f"<inventory plugin {name!r} with source {source!r}>")
    wrapped = _InventoryDataWrapper(inventory, target_plugin=plugin, origin=origin)
    plugin.parse(wrapped, project.loader(), source, cache=use_cache)
    if isinstance(plugin, Cacheable) and getattr(plugin, "_cache", None) is not None:
        plugin.update_cache_if_changed()
    return _changes(inventory, known)


def _accepts(plugin: Any, source: str) -> bool:
    try:
        return bool(plugin.verify_file(source))
    except Exception:  # noqa: BLE001 - a plugin that cannot tell does not want it
        return False


def _changes(inventory: Any, known: dict[str, Any]) -> dict[str, Any]:
    """Every host and group, with only the variables that the plugin set: the others keep their origin."""

    def new(variables: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in variables.items() if name not in before or before[name] is not value}

    def describe(group: Any) -> dict[str, Any]:
        variables = new(group.vars, known["groups"].get(group.name, {}).get("vars", {}))
        if group.priority != 1:
            variables["ansible_group_priority"] = group.priority
        children = [child.name for child in group.child_groups]
        return {"vars": variables, "hosts": [host.name for host in group.hosts], "children": children}

    return {
        "hosts": {name: new(host.vars, known["hosts"].get(name, {})) for name, host in inventory.hosts.items()},
        "groups": {name: describe(group) for name, group in inventory.groups.items()},
    }


def plugin_vars(directory: str, entities: list[list[Any]], stage: str) -> list[dict[str, Any]] | None:
    """What the vars plugins before `host_group_vars` give, and what those after it do. It is the controller's job.

    There is no answer if none runs at this stage.
    """
    if loaders.vars_loader._paths is None:
        _prime_vars_loader()
    layers: list[dict[str, Any]] = [{}]
    has_run = False
    for plugin in filter(None, map(loaders.vars_loader.get, list(loaders.vars_loader._plugin_instance_cache))):
        if plugin.ansible_name == "ansible.builtin.host_group_vars":
            layers[1:] = layers[1:] or [{}]
        elif should_run(plugin, stage):
            if plugin.ansible_name.count(".") > 1 and hasattr(plugin, "REQUIRES_ENABLED"):
                reason = "REQUIRES_ENABLED is not supported in a collection, whose vars plugins always need enabling"
                Display().warning(f"{reason}. Remove it from {plugin.ansible_name}.")
            made = [hosts.group(name) if is_group else hosts.host(name) for name, is_group in entities]
            layers[-1] = combine_vars(layers[-1], plugin.get_vars(project.loader(), directory, made))
            has_run = True
    return layers if has_run else None
