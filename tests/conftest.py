"""Fixtures for the tests that run the built binary. `scripts/test` sets up all that they need."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import Engine, Galaxy, Sshd, serving
from hosts import Host, booted, stop_control_masters

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def churten_binary() -> Path:
    binary = Path(os.getenv("CHURTEN") or ROOT / "target/release/churten").absolute()
    assert binary.exists(), f"{binary} is missing: run `cargo build --release`, or name another in CHURTEN"
    return binary


@pytest.fixture(scope="session")
def oracle_bin() -> Path:
    """The directory with ansible-core's commands and its Python: that of the venv in which the tests run."""
    directory = Path(sys.executable).parent
    assert (directory / "ansible-playbook").exists(), "run the tests with the pytest that scripts/venv installs"
    return directory


@pytest.fixture
def environment(oracle_bin: Path) -> Iterator[dict[str, str]]:
    """None of the user's own settings, and a home whose path is short enough to hold SSH's sockets."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE", "CHURTEN", "SSH"))
    }
    python = str(oracle_bin / "python")
    with tempfile.TemporaryDirectory(prefix="home") as home:
        yield inherited | {"HOME": home, "CHURTEN_PYTHON": python, "ANSIBLE_PYTHON_INTERPRETER": python}
        stop_control_masters(Path(home, ".ansible/cp"))


@pytest.fixture
def churten(churten_binary: Path, tmp_path: Path, environment: dict[str, str]) -> Engine:
    return Engine(churten_binary, [churten_binary, "playbook"], tmp_path, environment)


@pytest.fixture
def oracle(oracle_bin: Path, tmp_path: Path, environment: dict[str, str]) -> Engine:
    """ansible-core, in the same scratch directory as `churten`."""
    return Engine(oracle_bin / "ansible", [oracle_bin / "ansible-playbook"], tmp_path, environment)


@pytest.fixture
def engine(request: pytest.FixtureRequest) -> Engine:
    """For a play that asserts its own results: churten, or with CASES_ENGINE=oracle, ansible-core."""
    chosen: Engine = request.getfixturevalue(os.getenv("CASES_ENGINE", "churten"))
    return chosen


@pytest.fixture
def sshd(tmp_path: Path) -> Iterator[Sshd]:
    with Sshd.serving(tmp_path / "sshd") as server:
        yield server


@pytest.fixture
def galaxy() -> Iterator[Galaxy]:
    with serving(server := Galaxy()):
        yield server


def require_root() -> None:
    if os.geteuid() != 0:
        pytest.skip("test hosts need root")


def require_slow() -> None:
    if not os.getenv("SLOW"):
        pytest.skip("it is slow or downloads much: `lab/test-other-hosts` runs it")


@pytest.fixture
def new_host() -> Iterator[Callable[..., Host]]:
    """Boots a fresh host each time it is called, with the options of `testhost up`."""
    require_root()
    with ExitStack() as hosts:
        yield lambda *options: hosts.enter_context(booted(*options))


@pytest.fixture
def host(new_host: Callable[..., Host]) -> Host:
    """A fresh host for one test."""
    return new_host()


@pytest.fixture(scope="module")
def shared_host() -> Iterator[Host]:
    """One host for all the tests of a file."""
    require_root()
    with booted() as host:
        yield host
