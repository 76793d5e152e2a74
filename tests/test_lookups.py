"""Lookups that need more than a playbook case has."""

from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from harness import serving


@pytest.fixture
def site(tmp_path):
    (tmp_path / "keys").write_text("one\n{{ 6 * 7 }}\n")
    with serving(HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))) as url:
        yield url


def test_url(churten, site):
    tasks = f"""
        - assert:
            that:
              - query('url', '{site}/keys') | first == 'one'
              - "'6 * 7' in lookup('url', '{site}/keys', split_lines=false)"
        - debug: {{msg: "{{{{ lookup('url', '{site}/missing') }}}}"}}
    """
    assert churten.tasks(tasks).expect(2, "404").recap["localhost"]["ok"] == 1
