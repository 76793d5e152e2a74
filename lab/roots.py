"""Other systems inside a test host: Debian packages of any release, unpacked and entered with chroot.

Nothing is configured, which takes seconds where `debootstrap` takes minutes.
"""

import fcntl
import hashlib
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hosts import LAB, Host, booted

MIRROR = "http://deb.debian.org/debian"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

# What the tests' own scripts need. `busybox` supplies the rest.
BASE = ["busybox-static", "dash", "findutils", "grep"]

# Debian builds BusyBox without these.
ACCOUNT_APPLETS = ["adduser", "deluser", "addgroup", "delgroup", "chpasswd"]
ACCOUNT_FEATURES = ["STATIC", "LONG_OPTS", "LFS", "USE_BB_PWD_GRP", "USE_BB_SHADOW", "USE_BB_CRYPT", "SHOW_USAGE"]
ACCOUNT_FEATURES += ["FEATURE_SHADOWPASSWDS", "FEATURE_ADDUSER_TO_GROUP", "FEATURE_DEL_USER_FROM_GROUP"]

# The Debian release and packages that stand in for each system. A script of the tests writes its release files.
SYSTEMS = {
    "rocky": ("bookworm", ["dnf", "rpm", "createrepo-c", "gnupg"]),
    "fedora": ("sid", ["dnf5", "python3-libdnf5", "rpm", "createrepo-c", "gnupg"]),
    "alpine": ("bookworm", ["openrc", "python3"]),
}
# One needs a moving release, and the other a compiler.
SLOW = {"fedora", "alpine"}

ENTER = """
cp -dr --preserve=mode,timestamps /mnt/root /guest
cd /guest
mkdir -p dev proc sys etc home root run var/tmp var/log tmp
chmod 1777 tmp var/tmp
cp /etc/passwd /etc/group /etc/shadow /etc/hosts etc
for directory in dev proc sys; do mount --rbind /$directory $directory; done
cp /usr/sbin/ldconfig usr/sbin; chroot . ldconfig
for python in etc/python3.*; do [ $python = etc/python3.11 ] || { mv $python etc/python3.11; ln -s python3.11 $python; }; done
chroot . /bin/busybox --install -s /bin
[ -e bin/bash ] || ln -s sh bin/bash
/usr/sbin/sshd -p 2222 -o ChrootDirectory=/guest -o PidFile=none -o 'Subsystem sftp internal-sftp' -f /dev/null
"""


@dataclass(frozen=True)
class Guest(Host):
    """The system in /guest. It has only root's login."""

    def inventory(self, name: str | None = None, **variables: object) -> str:
        return super().inventory(name, **{"ansible_user": "root", "ansible_port": 2222, **variables})

    def shell(self, script: str, *, check: bool = True, stdin: str = "") -> str:
        return super().shell(f"chroot /guest sh -ec {shlex.quote(script)}", check=check, stdin=stdin)


@contextmanager
def host_for(system: str | None) -> Iterator[Host]:
    """A fresh host of one of the `SYSTEMS`, or else a plain one."""
    if system is None:
        with booted() as host:
            yield host
        return
    suite, packages = SYSTEMS[system]
    mounts = {"root": unpacked([*BASE, *packages], suite)}
    script = ENTER
    if system == "alpine":
        mounts["accounts"] = kept("busybox-accounts", build_account_applets)
        script += "".join(f"cp /mnt/accounts/busybox usr/sbin/{name}\n" for name in ACCOUNT_APPLETS)
    with booted(*(f"--bind-ro={path}:/mnt/{name}" for name, path in mounts.items())) as host:
        host.shell(script)
        yield Guest(host.number)


def kept(name: str, make: Callable[[Path], None]) -> Path:
    """A directory that `make` fills once."""
    directory = LAB / "roots" / name
    directory.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{directory}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not directory.exists():
            draft = Path(f"{directory}.new")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            make(draft)
            draft.rename(directory)
    return directory


def apt_get(suite: str, kind: str = "deb") -> list[str]:
    """The command, with lists of its own and nothing installed."""

    def command(state: Path) -> list[str]:
        options = {
            "APT::Sandbox::User": "root",
            "Acquire::Languages": "none",
            "Dir::Cache": state,
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": "/dev/null",
            "Dir::State::Lists": state / "lists",
            "Dir::State::status": "/dev/null",
        }
        return ["apt-get", "-qq", "-y", *(f"-o{name}={value}" for name, value in options.items())]

    def update(state: Path) -> None:
        (state / "lists/partial").mkdir(parents=True)
        (state / "sources.list").write_text(f"{kind} [signed-by={KEYRING}] {MIRROR} {suite} main\n")
        subprocess.run([*command(state), "update", "--error-on=any"], check=True)

    return command(kept(f"{kind}-{suite}-amd64", update))


def unpacked(packages: list[str], suite: str) -> Path:
    """The files of the packages and of all that they depend on."""

    def unpack(root: Path) -> None:
        for name in ("bin", "sbin", "lib", "lib64"):
            (root / "usr" / name).mkdir(parents=True)
            (root / name).symlink_to(f"usr/{name}")
        with tempfile.TemporaryDirectory() as downloads:
            Path(downloads, "partial").mkdir()
            fetch = [f"-oDir::Cache::Archives={downloads}", "install", "--download-only", "--no-install-recommends"]
            subprocess.run([*apt_get(suite), *fetch, *packages], check=True)
            script = 'dpkg-deb --fsys-tarfile "$1" | tar x --keep-directory-symlink --exclude="./usr/share/doc"'
            for package in sorted(Path(downloads).glob("*.deb")):
                subprocess.run(["sh", "-ec", script, "-", package], cwd=root, check=True)
        # A test host's root is nobody out here.
        subprocess.run(["chmod", "-R", "a+rX,ug-s", root], check=True)

    digest = hashlib.sha1(" ".join(sorted(packages)).encode()).hexdigest()[:8]
    return kept(f"{suite}-amd64-{digest}", unpack)


def build_account_applets(directory: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*apt_get("bookworm", "deb-src"), "source", "busybox"], cwd=scratch, check=True)
        source = next(Path(scratch).glob("busybox-*/"))
        subprocess.run(["make", "-s", "allnoconfig"], cwd=source, stdout=subprocess.DEVNULL, check=True)
        config = (source / ".config").read_text()
        for name in [*map(str.upper, ACCOUNT_APPLETS), *ACCOUNT_FEATURES]:
            config = config.replace(f"# CONFIG_{name} is not set", f"CONFIG_{name}=y")
        for name, value in {"LAST_ID": 60000, "FIRST_SYSTEM_ID": 100, "LAST_SYSTEM_ID": 999}.items():
            config = config.replace(f"CONFIG_{name}=0", f"CONFIG_{name}={value}")
        (source / ".config").write_text(config)
        subprocess.run(["make", "-s", "EXTRA_CFLAGS=-w"], cwd=source, stdout=subprocess.DEVNULL, check=True)
        shutil.copy(source / "busybox", directory)
