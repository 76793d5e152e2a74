"""ansible-playbook, as `churten compare` runs it.

Standard input has the callback's source and the passwords that churten has obtained, so that none is asked for twice or
written anywhere. Standard output has only the callback's events, and last the secrets, which churten masks in its own
results too. Whatever else is printed goes to standard error.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

given = json.load(sys.stdin)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
events = os.dup(1)
os.dup2(2, 1)
os.environ.update(ANSIBLE_STDOUT_CALLBACK="churten_events", CHURTEN_EVENTS_FILE=f"/dev/fd/{events}")


def write_secrets() -> None:
    registry = sys.modules.get("ansible.module_utils._internal._secrets")
    secrets = list(registry._secret_masker._secrets) if registry else []
    with os.fdopen(events, "w") as file:
        file.write(json.dumps({"event": "secrets", "secrets": secrets}) + "\n")


def main() -> None:
    # ansible-core reads its settings when it is imported.
    from ansible import constants
    from ansible.cli import CLI
    from ansible.cli.playbook import PlaybookCLI
    from ansible.parsing.vault import VaultSecret, VaultSecretsContext
    from ansible.plugins.loader import callback_loader

    def vault_secrets(*_: Any, **__: Any) -> list[tuple[str, Any]]:
        secrets = [(name, VaultSecret(os.fsencode(password))) for name, password in given["vault"]]
        VaultSecretsContext.initialize(VaultSecretsContext(secrets))
        return secrets

    class Compared(PlaybookCLI):
        def init_parser(self) -> None:
            super().init_parser()
            for churtens_own in "--format", "--ignore":
                self.parser.add_argument(churtens_own)

    constants.CALLBACKS_ENABLED = []
    CLI.setup_vault_secrets = staticmethod(vault_secrets)
    CLI.ask_passwords = staticmethod(lambda: (given["password"], given["become_password"]))
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "churten_events.py").write_text(given["callback"])
        callback_loader.add_directory(directory)
        Compared.cli_executor(["ansible-playbook", "--check", "--diff", *sys.argv[1:]])


try:
    main()
finally:
    write_secrets()
