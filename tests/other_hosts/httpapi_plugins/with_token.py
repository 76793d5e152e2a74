"""RESTCONF, for a device that has sessions."""

import json

from ansible_collections.ansible.netcommon.plugins.httpapi import restconf

DOCUMENTATION = """
name: with_token
options:
  root_path: {description: Where the API is., default: /restconf}
"""


class HttpApi(restconf.HttpApi):
    def login(self, username: str, password: str) -> None:
        _, body = self.connection.send("/login", None, method="POST")
        self.connection._auth = {"X-Token": json.load(body)["token"]}

    def logout(self) -> None:
        self.connection.send("/logout", None, method="POST")
