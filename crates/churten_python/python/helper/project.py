"""Tells ansible-core's loaders what the controller knows: search paths, flags and vault passwords."""

from __future__ import annotations

from typing import Any

from ansible import context
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultSecret, VaultSecretsContext
from ansible.plugins import loader as loaders
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.context_objects import CLIArgs
from ansible.utils.display import Display
from ansible.utils.vars import load_extra_vars

_loader = DataLoader()
_vault_secrets: list[tuple[str, VaultSecret]] = []
_playbook_directories: list[str] = []


def loader() -> DataLoader:
    return _loader


def extra_vars() -> dict[str, Any]:
    """The one dictionary that all of ansible-core's objects share, and that plugins may add to."""
    shared: dict[str, Any] = load_extra_vars.extra_vars
    return shared


def configure(flags: dict[str, Any], vault_passwords: list[list[str]], extra_vars: dict[str, Any]) -> None:
    """Called once in the main process, before any plugin is loaded."""
    context.CLIARGS = CLIArgs(flags)
    load_extra_vars.extra_vars = extra_vars
    Display().verbosity = Display().log_verbosity = flags.get("verbosity", 0)
    loaders.init_plugin_loader()
    for label, password in vault_passwords:
        _vault_secrets.append((label, VaultSecret(password.encode("utf-8", "surrogateescape"))))
    _loader.set_vault_secrets(_vault_secrets)
    VaultSecretsContext.initialize(VaultSecretsContext(_vault_secrets))


def look_in(playbook_directories: list[str], plugin_directories: dict[str, list[str]]) -> bool:
    """Called whenever a playbook or a role has brought directories of its own. Says whether any holds plugins."""
    has_changed = playbook_directories != _playbook_directories
    if has_changed:
        _playbook_directories[:] = playbook_directories
        AnsibleCollectionConfig.playbook_paths = playbook_directories
    for _, plugins in loaders.get_all_plugin_loaders():
        directories = plugin_directories.get(plugins.subdir, [])
        if directories != plugins._extra_dirs:
            plugins._extra_dirs = list(directories)
            plugins._clear_caches()
            has_changed = True
    return has_changed
