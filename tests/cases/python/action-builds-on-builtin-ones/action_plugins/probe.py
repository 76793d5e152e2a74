from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        if self._task.args.get("refuse"):
            raise AnsibleActionFail("refused", result={"why": "asked to"})
        module = self._execute_module("ansible.legacy.command", {"argv": ["printenv", "GIVEN"]}, task_vars=task_vars)
        return {
            "shell": self._low_level_execute_command("echo low")["stdout_lines"][0],
            "module": module["stdout"],
            "host": task_vars["hostvars"]["localhost"]["inventory_hostname"],
            "ansible_facts": {"from_action": 5},
        }
