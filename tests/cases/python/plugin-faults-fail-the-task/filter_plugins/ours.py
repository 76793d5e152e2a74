import os
import sys


def misbehave(how):
    if how == "raise":
        raise ValueError("on purpose")
    if how == "exit":
        sys.exit(3)
    if how == "die":
        os._exit(3)
    print("chatter")
    os.write(1, b"more chatter")
    return how


class FilterModule:
    def filters(self):
        return {"misbehave": misbehave}
