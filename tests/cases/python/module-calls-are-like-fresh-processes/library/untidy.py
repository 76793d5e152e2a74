import json
import os
import sys

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.common.respawn import has_respawned, respawn_module

module = AnsibleModule({"path": {"type": "path"}, "respawn": {"type": "bool"}})
if module.params["respawn"] and not has_respawned():
    respawn_module(sys.executable)

leftovers = [mark for mark in (os.environ.get("LEFTOVER"), getattr(json, "leftover", None)) if mark]
os.environ["LEFTOVER"] = "environment"
json.leftover = "attribute"
json.stream = os.fdopen(os.open(module.params["path"], os.O_WRONLY | os.O_CREAT), "w")
json.stream.write("never closed")
module.exit_json(leftovers=leftovers, given=os.environ.get("GIVEN"), tmpdir=module.tmpdir, respawned=has_respawned())
