import os

from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs):
        found = {
            "token": os.environ.get("SIGN_IN_TOKEN"),
            "moved": os.getcwd() == "/",
            "masked": os.umask(0o057) == 0o057,
        }
        os.environ["SIGN_IN_TOKEN"] = terms[0]
        os.chdir("/")
        return [found]
