"""`ansible-galaxy` through its link: what it installs is listed and runs, and an archive stays in its directory."""

import json
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import Engine, Galaxy, Run
from harness.galaxy import Files, Link, collection_archive, role_archive

Command = Callable[..., Run]


@pytest.fixture
def ansible_galaxy(churten: Engine, galaxy: Galaxy) -> Command:
    churten.run("link", "links").expect()
    churten.write("ansible.cfg", "[defaults]\nroles_path = store/roles\ncollections_path = store\n")
    link = churten.directory / "links/ansible-galaxy"
    return lambda *arguments: churten.start(link, *arguments, env=galaxy.settings).finish()


def role(says: str) -> dict[str, str]:
    return {"tasks/main.yml": f"- debug: {{msg: {says}}}"}


def collection(says: str) -> dict[str, str]:
    return {f"roles/say/{name}": text for name, text in role(says).items()}


def repository(engine: Engine, name: str, files: dict[str, str]) -> str:
    """The files are at the tag `v1`, and a later commit has none. Returns the URL."""
    for path, text in files.items():
        engine.write(f"{name}/{path}", text)
    commit = "git -c user.name=t -c user.email=t@example.org commit -qm change"
    script = f"git init -q; git add .; {commit}; git tag v1; git rm -qr .; {commit}"
    subprocess.run(["sh", "-ec", script], cwd=engine.directory / name, env=engine.environment, check=True)
    return f"git+file://{engine.directory / name}"


def test_requirements_from_every_source(churten: Engine, galaxy: Galaxy, ansible_galaxy: Command) -> None:
    """The versions that are wanted from the server are on the later pages of its lists."""
    galaxy.add_role("acme.served", {version: role(f"served role {version}") for version in ("1.0", "1.1", "2.0")})
    galaxy.add_role("acme.needed", {"1.0": role("needed role")})
    versions = {version: collection(f"served collection {version}") for version in ("1.0.0", "2.0.0", "1.1.0")}
    galaxy.add_collection("acme.served", versions, needs={"acme.needed": "*"})
    galaxy.add_collection("acme.needed", {"1.0.0": collection("needed collection")})

    about = "{namespace: acme, name: cloned, version: 3.0.0, readme: README.md, authors: [t]}"
    cloned_collection = repository(churten, "collection.git", collection("cloned collection") | {"galaxy.yml": about})
    needy = {"meta/main.yml": "dependencies: [acme.needed]"}
    cloned_role = repository(churten, "role.git", role("cloned role") | needy)
    (churten.directory / "role.tar.gz").write_bytes(role_archive(role("packed role")))
    (churten.directory / "c.tar.gz").write_bytes(
        collection_archive("acme.packed", "4.0.0", collection("packed collection"))
    )
    requirements = f"""
        roles:
          - acme.served
          - {{name: cloned, src: "{cloned_role}", version: v1}}
          - {{name: packed, src: role.tar.gz}}
          - {{name: fetched, src: "{galaxy.add_file("role.tar.gz", role_archive(role("fetched role")))}"}}
        collections:
          - {{name: acme.served, version: <2}}
          - {{name: "{cloned_collection}", type: git, version: v1}}
          - {{name: c.tar.gz, type: file}}
    """
    ansible_galaxy("install", "-r", churten.write("requirements.yml", requirements)).expect()

    ansible_galaxy("role", "list").expect(0, "acme.served, 2.0", "acme.needed, 1.0", "cloned, v1", "packed", "fetched")
    listed = json.loads(ansible_galaxy("collection", "list", "--format", "json").expect().stdout)
    installed = {
        name: found["version"] for name, found in listed[f"{churten.directory}/store/ansible_collections"].items()
    }
    assert installed == {"acme.served": "1.1.0", "acme.needed": "1.0.0", "acme.cloned": "3.0.0", "acme.packed": "4.0.0"}

    roles = ["acme.served", "cloned", "packed", "fetched", *(f"{name}.say" for name in installed)]
    run = churten.tasks(f"- {{include_role: {{name: '{{{{ item }}}}'}}, loop: {roles}}}")
    run.expect(0, "served role 2.0", "needed role", "cloned role", "packed role", "fetched role")
    run.expect(0, "served collection 1.1.0", "needed collection", "cloned collection", "packed collection")


def test_a_download_with_the_wrong_checksum_is_refused(galaxy: Galaxy, ansible_galaxy: Command, tmp_path: Path) -> None:
    galaxy.add_collection("acme.served", {"1.0.0": collection("right")})
    galaxy.add_file("acme.served-1.0.0.tar.gz", collection_archive("acme.served", "1.0.0", collection("wrong")))
    ansible_galaxy("collection", "install", "acme.served").expect(1, "Mismatch artifact hash")
    assert not list(tmp_path.glob("store/**/main.yml"))


# Read as text, each link stays inside. Followed, they lead from a collection up to the scratch directory.
CHAIN: dict[str, str | Link] = {"a": Link(".")} | dict.fromkeys(["a/b", "a/b/c", "a/b/c/d", "a/b/c/d/e"], Link(".."))
ESCAPES: dict[str, Callable[[Path], Files]] = {
    "dots": lambda outside: {f"{'../' * 20}{outside}/file": "new"},
    "link": lambda outside: {"door": Link(outside), "door/file": "new"},
    "chain": lambda outside: CHAIN | {f"a/b/c/d/e/{outside.name}/file": "new"},
}


@pytest.mark.parametrize(
    ("kind", "escape"),
    [*(("role", escape) for escape in ESCAPES), *(("collection", escape) for escape in ("dots", "link", "chain"))],
)
def test_an_archive_stays_in_its_directory(churten: Engine, ansible_galaxy: Command, kind: str, escape: str) -> None:
    file = churten.write("outside/file", "old")
    files = ESCAPES[escape](file.parent)
    packed = role_archive(files) if kind == "role" else collection_archive("acme.bad", "1.0.0", files)
    (churten.directory / "bad.tar.gz").write_bytes(packed)
    run = ansible_galaxy(kind, "install", "./bad.tar.gz")
    assert file.read_text() == "old"
    assert run.code != 0
    assert re.search("not a subpath|outside (of|the) ", run.output), run.output
