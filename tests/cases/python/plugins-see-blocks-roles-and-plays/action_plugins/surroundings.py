from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        task = self._task.copy()
        play = task.get_play()
        seen = {
            "play": play.name,
            "block": task._parent.name,
            "defaults": task._role.get_default_vars(),
            "vars": task.vars,
            "all_vars": task.get_vars(),
            "loop_var": task.loop_control.loop_var,
            "written": sorted(task._ds),
            "managed": task.get_variable_manager().get_vars(play=play, task=task)["colour"],
            "module_defaults": task.module_defaults,
        }
        return {"seen": seen}
