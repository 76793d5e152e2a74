"""Lookups that need more than a playbook case has."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from harness import LOCALHOST


@pytest.fixture
def site(tmp_path):
    (tmp_path / "keys").write_text("one\n{{ 6 * 7 }}\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_url(churten, site):
    tasks = f"""
        - assert:
            that:
              - query('url', '{site}/keys') | first == 'one'
              - "'6 * 7' in lookup('url', '{site}/keys', split_lines=false)"
        - debug: {{msg: "{{{{ lookup('url', '{site}/missing') }}}}"}}
    """
    assert churten.tasks(tasks, LOCALHOST).expect(2, "404").recap["localhost"]["ok"] == 1
