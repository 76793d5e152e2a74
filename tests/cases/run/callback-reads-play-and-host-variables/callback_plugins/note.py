import json
import os

from ansible.plugins.callback import CallbackBase


def attempt(read):
    try:
        return read()
    except (AttributeError, KeyError) as error:
        return repr(error)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "note"

    def v2_playbook_on_play_start(self, play):
        self.play = play

    def v2_runner_on_ok(self, result):
        if result.task.name != "noted":
            return
        play, host = self.play, result.host
        seen = {
            "play_variable": attempt(lambda: play.get_variable_manager().get_vars(play=play)["channel"]),
            "group_variable": attempt(lambda: play.get_variable_manager().get_vars(play=play, host=host)["site"]),
            "host_variable": attempt(lambda: host.get_vars()["rack"]),
            "groups": attempt(lambda: sorted(group.name for group in host.get_groups())),
        }
        with open("seen.part", "w") as out:
            json.dump(seen, out)
        os.rename("seen.part", "seen.json")
