"""The run's inventory and variable manager, as ansible-core's own objects that ask the controller."""

from __future__ import annotations

import functools
from typing import Any, NoReturn

from ansible import context
from ansible.errors import AnsibleError
from ansible.inventory.data import InventoryData
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.inventory.manager import InventoryManager
from ansible.utils.vars import load_options_vars
from ansible.vars.manager import VariableManager

from . import controller, project, variables
from .deferred import Deferring

_DICT: Any = dict
# The names show in `repr`, and some plugins look at them.
_HOST: Any = type("Host", (Deferring, Host), {})
_GROUP: Any = type("Group", (Deferring, Group), {})


def restore(described: dict[str, Any]) -> Any:
    """A copy of the inventory that belongs to the caller."""
    inventory = InventoryData()
    for name, own in described["hosts"].items():
        inventory.add_host(name)
        inventory.hosts[name].vars.update(own)
    for name, group in described["groups"].items():
        inventory.add_group(name)
        inventory.groups[name].vars.update(group["vars"])
        inventory.groups[name].priority = group["priority"]
    for name, group in described["groups"].items():
        for member in group["hosts"]:
            inventory.groups[name].add_host(inventory.hosts[member])
        for child in group["children"]:
            inventory.groups[name].add_child_group(inventory.groups[child])
    return inventory


def host(name: str) -> Any:
    made = _HOST(name, gen_uuid=False)
    made._uuid = _uuid_of(name)
    made.defer(("vars", "groups", "address", "implicit"), lambda: _listed_host(name))
    return made


def _listed_host(name: str) -> Any:
    data = inventory()._inventory
    # A delegate need not be in the inventory.
    return data.hosts.get(name) or data.get_host(name) or Host(name)


def _uuid_of(name: str) -> str:
    """Hosts are equal if this is."""
    return f"host-{name}"


def group(name: str) -> Any:
    made = _GROUP(name)
    made.defer(set(vars(made)) - {"name"}, lambda: inventory().groups.get(name) or Group(name))
    return made


def _refuse(what: str) -> NoReturn:
    raise AnsibleError(f"churten does not let a plugin of this kind {what}.")


class _OwnVariables(_DICT):
    """What the inventory itself sets for a host, or for a group if `host` is None. Changes reach the controller."""

    def __init__(self, given: dict[str, Any], host: str | None) -> None:
        super().__init__(given)
        self._host = host

    def update(self, *args: Any, **kwargs: Any) -> None:
        if self._host is None:
            _refuse("change a group's variables")
        changes = dict(*args, **kwargs)
        controller.ask("change host", name=self._host, groups=[], vars=changes)
        super().update(changes)

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def setdefault(self, name: str, value: Any = None) -> Any:
        if name not in self:
            self[name] = value
        return self[name]

    def __reduce__(self) -> Any:
        return dict, (dict(self),)

    def _remove(self, *_: Any) -> NoReturn:
        _refuse("remove a variable from the inventory")

    __delitem__ = pop = popitem = clear = _remove


variables.count_as_dict(_OwnVariables)


class _Inventory(InventoryManager):
    """Fetches the inventory when it is read, and again whenever it has changed."""

    def __init__(self) -> None:
        self._revision = None
        self._data = InventoryData()
        super().__init__(project.loader(), list(context.CLIARGS.get("inventory") or ()), parse=False)
        self.subset(context.CLIARGS.get("subset"))

    @property
    def _inventory(self) -> Any:
        if described := controller.ask("inventory", known=self._revision):
            self._revision, self._data = described["revision"], restore(described)
            self._data.reconcile_inventory()
            for name, listed in self._data.hosts.items():
                listed._uuid, listed.vars = _uuid_of(name), _OwnVariables(listed.vars, name)
            for listed in self._data.groups.values():
                listed.vars = _OwnVariables(listed.vars, None)
            self.clear_caches()
        return self._data

    @_inventory.setter
    def _inventory(self, _empty: Any) -> None:
        pass

    def get_hosts(self, *args: Any, **kwargs: Any) -> Any:
        # An answer that is remembered would not notice a change.
        _ = self._inventory
        return super().get_hosts(*args, **kwargs)

    def add_host(self, host: str, group: str | None = None, port: int | None = None) -> str:
        own = {} if port is None else {"ansible_port": int(port)}
        controller.ask("change host", name=host, groups=[group] if group else [], vars=own)
        return host

    def add_group(self, group: str) -> str:
        if group not in self.groups:
            _refuse("add an empty group: name it in `add_host`")
        return group

    def refresh_inventory(self) -> NoReturn:
        _refuse("refresh the inventory")


@functools.cache
def inventory() -> Any:
    return _Inventory()


class _Manager(VariableManager):
    def __init__(self) -> None:
        self._loader = project.loader()
        self._inventory = inventory()
        self._hostvars = variables.hostvars()
        self._options_vars = load_options_vars(None)
        self.safe_basedir = True

    @property
    def _extra_vars(self) -> dict[str, Any]:
        return project.extra_vars()

    def get_vars(
        self, play: Any = None, host: Any = None, task: Any = None, include_hostvars: bool = True, **_: Any
    ) -> dict[str, Any]:
        numbers = {"play": getattr(play, "_number", None), "task": getattr(task, "_number", None)}
        found: dict[str, Any] = controller.ask("all variables", host=host and host.name, **numbers)
        if task is not None and numbers["task"] is None:
            found |= task.get_vars() | project.extra_vars()
        if include_hostvars:
            found["hostvars"] = self._hostvars
        if play is not None or task is not None:
            found["vars"] = found.copy()
        return found

    def set_host_variable(self, host: str, varname: str, value: Any) -> None:
        controller.ask("store", host=host, layer="included", variables={varname: value})

    def set_host_facts(self, host: str, facts: dict[str, Any]) -> None:
        controller.ask("store", host=host, layer="facts", variables=facts)

    def set_nonpersistent_facts(self, host: str, facts: dict[str, Any]) -> None:
        controller.ask("store", host=host, layer="set", variables=facts)

    def clear_facts(self, hostname: str) -> None:
        controller.ask("clear facts", host=hostname)


@functools.cache
def variable_manager() -> Any:
    return _Manager()
