"""Where the HTTP client's passwords go, and where they do not. ansible-core fails these."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness import serving


class Site(BaseHTTPRequestHandler):
    """`/to/HOST` redirects to this port under that name, and any other path answers with the request's headers."""

    def do_GET(self):
        _, found, host = self.path.partition("/to/")
        self.send_response(302 if found else 200)
        self.send_header("Location", f"http://{host}:{self.server.server_port}/")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(dict(self.headers)).encode())


@pytest.fixture(scope="module")
def site():
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Site)) as url:
        yield url


@pytest.mark.parametrize(("host", "is_sent"), [("127.0.0.1", True), ("localhost", False)])
def test_a_netrc_password_stays_with_its_machine(churten, site, host, is_sent):
    netrc = churten.write("netrc", "machine 127.0.0.1 login anna password sesame\r\n")
    tasks = f"""
    - {{uri: {{url: '{site}/to/{host}', use_proxy: false}}, environment: {{NETRC: {netrc}}}, register: seen}}
    - assert: {{that: "('Authorization' in seen.json) == {is_sent}"}}
    """
    churten.tasks(tasks).expect(0)


def test_a_proxys_password_does_not_follow_a_redirect_past_the_proxy(churten, site):
    proxy = site.replace("://", "://anna:sesame@")
    tasks = f"""
    - uri: {{url: '{site}/to/localhost'}}
      environment: {{http_proxy: '{proxy}', no_proxy: localhost}}
      register: seen
    - assert: {{that: [seen.redirected, "'Proxy-Authorization' not in seen.json"]}}
    """
    churten.tasks(tasks).expect(0)


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ("uri: {url: 'http://anna:{{ word }}#1@127.0.0.1/'}", "its port is not a number"),
        ("uri: {url: 'SITE'}, environment: {http_proxy: 'anna:{{ word }}@127.0.0.1:x', no_proxy: ''}", "`http_proxy`"),
        ('uri: {url: "SITE", use_proxy: false, headers: {X-Token: "{{ word }}\\n"}}', "holds a line break"),
    ],
)
def test_an_error_does_not_show_the_password(churten, site, task, cause):
    run = churten.tasks(f"- {{{task.replace('SITE', site)}, vars: {{word: \"{{{{ 'ses' ~ 'ame' }}}}\"}}}}")
    assert "sesame" not in run.expect(2, cause).output
