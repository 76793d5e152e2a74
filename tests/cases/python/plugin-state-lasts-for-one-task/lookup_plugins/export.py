import os
import uuid

from ansible.plugins.lookup import LookupBase

SESSION = str(uuid.uuid4())
os.environ["AT_IMPORT"] = "yes"


class LookupModule(LookupBase):
    def run(self, terms, variables=None, session=False):
        before = os.environ.get("EXPORTED", "unset")
        os.environ["EXPORTED"] = terms[0]
        return [SESSION if session else before]
