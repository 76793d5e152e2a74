"""Past a limit of the HTTP client, the refusal names the setting, and the setting moves the limit."""

import socketserver
from collections.abc import Iterator
from contextlib import suppress

import pytest
from harness import Engine, serving

OK = b"HTTP/1.1 200 OK\r\n"
END = b"Content-Length: 4\r\n\r\ndone"
ANSWERS = {
    "long": OK + b"X-Long: " + b"a" * (1 << 20) + b"\r\n" + END,
    "lines": OK + b"x\n" * (1 << 19) + END,
    "blanks": b"\n" * (1 << 20) + OK + END,
    "interim": b"HTTP/1.1 100 Continue\r\n\r\n" * 50_000 + OK + END,
    "headers": OK + b"X-Many: a\r\n" * 200 + END,
    "0": OK + END,
    **{str(left): b"HTTP/1.1 302 Found\r\nLocation: /%d\r\n" % (left - 1) + END for left in range(1, 12)},
}
# For each path, the setting that it is past, and a value that lets it through.
CASES = {
    "11": ("CHURTEN_MAX_HTTP_REDIRECTS", "11"),
    "headers": ("CHURTEN_MAX_HTTP_HEADERS", "201"),
    **dict.fromkeys(["long", "lines", "blanks", "interim"], ("CHURTEN_MAX_HTTP_HEAD", "2000000")),
}


class Site(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        path = self.rfile.readline().split()[1].decode()
        while self.rfile.readline().strip():
            pass
        with suppress(ConnectionError):
            self.wfile.write(ANSWERS[path[1:]])


@pytest.fixture(scope="module")
def site() -> Iterator[str]:
    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Site)) as url:
        yield url


@pytest.mark.parametrize("path", CASES)
def test_a_module_reads_the_tasks_environment(churten: Engine, site: str, path: str) -> None:
    setting, enough = CASES[path]
    get = f"uri: {{url: '{site}/{path}', use_proxy: false}}"
    tasks = f"""
    - {{{get}, environment: {{{setting}: {enough}}}}}
    - {{{get}, register: refused, ignore_errors: true}}
    - assert: {{that: "refused is failed and 'the limit is set by {setting}' in refused.msg"}}
    """
    churten.tasks(tasks).expect(0, "ignored=1")


@pytest.mark.parametrize("path", ["11", "headers", "long"])
def test_the_lookup_reads_the_controllers_environment(churten: Engine, site: str, path: str) -> None:
    setting, enough = CASES[path]
    tasks = f"""- assert: {{that: "lookup('url', '{site}/{path}', use_proxy=false) == 'done'"}}"""
    churten.tasks(tasks).expect(2, f"the limit is set by {setting}")
    churten.tasks(tasks, env={setting: enough}).expect(0)
    churten.tasks(tasks, env={setting: "many"}).expect(2, f"{setting} is `many`, not a whole number")
