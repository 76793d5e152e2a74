from typing import Any


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {
            "enabled": lambda services: {name: it for name, it in services.items() if it["enabled"]},
            "or_else": lambda value, other: value or other,
        }
