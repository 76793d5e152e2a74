import os
import signal
import time

from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule({"fault": {"type": "str"}})
fault = module.params["fault"]
if fault == "raise":
    raise ValueError("on purpose")
if fault == "kill":
    os.kill(os.getpid(), signal.SIGKILL)
if fault == "hang":
    time.sleep(60)
if fault == "warn":
    module.warn("careful")
print("chatter")
module.exit_json(answer=42)
