import builtins

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"

    def v2_playbook_on_start(self, playbook):
        self.noted = {"plays": [play.get_name() for play in playbook.get_plays()]}

    def v2_playbook_on_play_start(self, play):
        manager = play.get_variable_manager()
        if play.name == "First":
            builtins.first_play = str(play.name)
            self.listed = {task._uuid for tasks in play.get_tasks() for task in tasks}
            manager.set_host_variable("localhost", "from_callback", 1)
            manager._inventory.get_host("localhost").set_variable("inventory_note", 2)
        manager.set_nonpersistent_facts("localhost", {"noted": self.noted})

    def v2_playbook_on_task_start(self, task, is_conditional):
        if task.name == "Last":
            self.noted["known"] = task._uuid in self.listed
        elif task.name == "Included":
            self.noted["include"] = task.get_first_parent_include().name
        elif task._role:
            self.noted["role"] = task._role.get_name()

    def v2_runner_on_ok(self, result):
        if result.task.name == "Included":
            self.noted["become_user"] = result.task.become_user
