from collections.abc import Mapping
from pathlib import PurePosixPath

from ansible.parsing.vault import VaultHelper


class FilterModule:
    def filters(self):
        return {
            "same": lambda value: value,
            "kind": lambda value: "tuple" if isinstance(value, tuple) else type(value).__name__,
            "push": lambda items, item: items.append(item),
            "read": lambda subject, name: subject[name] if isinstance(subject, Mapping) else getattr(subject, name),
            "path": PurePosixPath,
            "is_vaulted": lambda value: bool(VaultHelper.get_ciphertext(value, with_tags=False)),
        }
