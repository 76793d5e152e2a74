import pathlib

from ansible.inventory.host import Host
from ansible.plugins.vars import BaseVarsPlugin

RELEASE = pathlib.Path(__file__).parent.parent / "release"


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities, cache=True):
        found = {}
        for entity in entities:
            if isinstance(entity, Host):
                found["release"] = RELEASE.read_text() if RELEASE.exists() else "none"
                found["next_rack"] = entity.vars["rack"] + 1
                found["member_of"] = sorted(group.name for group in entity.get_groups())
            elif entity.name == "web":
                found["winner"] = "plugin"
        return found
