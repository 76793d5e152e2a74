"""Cache plugins, as the store of facts."""

from __future__ import annotations

import functools
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins import cache as file_caches
from ansible.plugins import loader as loaders


@functools.cache
def _plugin(name: str) -> Any:
    # Facts may hold secrets, and this is the mode that the plugins which keep files give them.
    vars(file_caches)["S_IRWU_RG_RO"] = 0o600
    plugin = loaders.cache_loader.get(name)
    if plugin is None:
        raise AnsibleError(f"Unable to load the cache plugin {name!r}.")
    return plugin


def use(name: str, operation: str, host: str | None = None, facts: dict[str, Any] | None = None) -> Any:
    plugin = _plugin(name)
    if operation == "set":
        return plugin.set(host, facts)
    try:
        if operation == "get":
            return plugin.get(host)
        return plugin.delete(host) if operation == "delete" else None
    except KeyError:
        return None
