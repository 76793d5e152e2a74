"""Lets ansible-core's own `ssh` connection give a password.

It has `ssh` ask the command `ansible`, beside the running program or in PATH. That may be missing, or lead to churten.
"""

import os
import shlex
import sys

from ansible import constants

_ANSWER = "from ansible.cli import _ssh_askpass; _ssh_askpass.main()"


def provide(program: str) -> None:
    """Makes this process seem to be `program`, in a private directory whose `ansible` answers `ssh`."""
    command = os.path.join(constants.DEFAULT_LOCAL_TMP, "ansible")
    draft = f"{command}.{os.getpid()}"
    if not os.path.exists(command):
        with open(draft, "w") as file:
            file.write(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", "-c", _ANSWER])} "$@"\n')
        os.chmod(draft, 0o700)
        os.rename(draft, command)
    sys.argv[0] = os.path.join(constants.DEFAULT_LOCAL_TMP, program)
