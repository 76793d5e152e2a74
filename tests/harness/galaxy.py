"""A Galaxy server on loopback, with roles (API v1) and collections (v3). Each page of a list holds one version."""

import hashlib
import io
import json
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@dataclass(frozen=True)
class Link:
    target: str | Path


Files = Mapping[str, str | Link]


def archive(files: Files) -> bytes:
    """A gzipped tar with exactly these names, however unwise."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            member, data = tarfile.TarInfo(name), b""
            if isinstance(content, Link):
                member.type, member.linkname = tarfile.SYMTYPE, str(content.target)
            else:
                data = content.encode()
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def role_archive(files: Files) -> bytes:
    whole = {"meta/main.yml": "dependencies: []", **files}
    return archive({f"role/{name}": content for name, content in whole.items()})


def collection_archive(name: str, version: str, files: Files, needs: Mapping[str, str] | None = None) -> bytes:
    def entry(path: str, content: str | Link) -> dict[str, object]:
        if isinstance(content, Link):
            return {"name": path, "ftype": "dir"}
        return {"name": path, "ftype": "file", "chksum_sha256": _sha256(content.encode())}

    listing = json.dumps({"format": 1, "files": [entry(*file) for file in files.items()]})
    namespace, short_name = name.split(".")
    about = {"namespace": namespace, "name": short_name, "version": version, "dependencies": needs or {}}
    manifest = {"format": 1, "collection_info": about, "file_manifest_file": entry("FILES.json", listing)}
    return archive({"MANIFEST.json": json.dumps(manifest), "FILES.json": listing, **files})


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Galaxy(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies: dict[str, object] = {"/api/": {"available_versions": {"v1": "v1/", "v3": "v3/"}}}

    @property
    def settings(self) -> dict[str, str]:
        """The environment in which this is the only server."""
        return {"ANSIBLE_GALAXY_SERVER": f"{self.url}/api/", "no_proxy": "127.0.0.1"}

    def add_file(self, name: str, content: bytes) -> str:
        """Return its URL."""
        self.replies[f"/files/{name}"] = content
        return f"{self.url}/files/{name}"

    def add_role(self, name: str, versions: Mapping[str, Files]) -> None:
        owner, short_name = name.split(".")
        self.replies[f"/api/v1/roles/?owner__username={owner}&name={short_name}"] = {"results": [{"id": name}]}
        pages = _pages(f"/api/v1/roles/{name}/versions/?page_size=50", len(versions))
        for (version, files), (page, following) in zip(versions.items(), pages, strict=True):
            download = self.add_file(f"{name}-{version}.tar.gz", role_archive(files))
            self.replies[page] = {"results": [{"name": version, "download_url": download}], "next_link": following}

    def add_collection(self, name: str, versions: Mapping[str, Files], needs: Mapping[str, str] | None = None) -> None:
        namespace, short_name = name.split(".")
        base = f"/api/v3/collections/{namespace}/{short_name}/"
        self.replies[base] = {"updated_at": "2020-01-01T00:00:00Z"}
        pages = _pages(f"{base}versions/?limit=100", len(versions))
        for (version, files), (page, following) in zip(versions.items(), pages, strict=True):
            packed = collection_archive(name, version, files, needs)
            self.replies[page] = {"data": [{"version": version}], "links": {"next": following}}
            self.replies[f"{base}versions/{version}/"] = {
                "href": f"{base}versions/{version}/",
                "namespace": {"name": namespace},
                "collection": {"name": short_name},
                "version": version,
                "download_url": self.add_file(f"{name}-{version}.tar.gz", packed),
                "artifact": {"sha256": _sha256(packed)},
                "metadata": {"dependencies": needs or {}},
            }


def _pages(first: str, count: int) -> Iterator[tuple[str, str | None]]:
    """Each page's address, with that of the next."""
    addresses = [first, *(f"{first}&page={number}" for number in range(2, count + 1))]
    return zip(addresses, [*addresses[1:], None], strict=True)


class _Handler(BaseHTTPRequestHandler):
    server: Galaxy

    def do_GET(self) -> None:
        reply = self.server.replies.get(self.path)
        body = reply if isinstance(reply, bytes) else json.dumps(reply or {}).encode()
        self.send_response(404 if reply is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
