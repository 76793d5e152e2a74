import os

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        found = {
            "token": os.environ.get("SIGN_IN_TOKEN"),
            "moved": os.getcwd() == "/",
            "masked": os.umask(0o057) == 0o057,
        }
        os.environ["SIGN_IN_TOKEN"] = task_vars["inventory_hostname"]
        os.chdir("/")
        return {"found": found}
