"""The web server that ansible-test gives to targets with `needs/httptester`, as far as they use it.

It runs inside a test host: httpbin on port 80, the same with TLS on 443, and with another authority's certificate on 444.
"""

import io
import os
import ssl
import subprocess
import tarfile
import tempfile
import threading
from pathlib import Path

from flask import Response, request
from httpbin import app
from werkzeug.serving import make_server

DOMAIN = "ansible.http.tests"
FILE_HOST = "ci-files.testing.ansible.com"
CERTIFIED = [DOMAIN, f"sni1.{DOMAIN}", f"sni2.{DOMAIN}", FILE_HOST]
OTHERS = [f"fail.{DOMAIN}", f"self-signed.{DOMAIN}"]


def make_certificate(name: str, authority: str | None = None, hosts: list[str] | None = None) -> None:
    argv = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    argv += ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
    if authority:
        argv += ["-CA", f"{authority}.pem", "-CAkey", f"{authority}.key", "-addext", "basicConstraints=CA:FALSE"]
    else:
        argv += ["-addext", "keyUsage=critical,keyCertSign"]
    if hosts:
        argv += ["-addext", "subjectAltName=" + ",".join(f"DNS:{host}" for host in hosts)]
    subprocess.run(argv, check=True, capture_output=True)


def archive() -> bytes:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as file:
        file.add("/etc/hostname", "hello/name")
    return content.getvalue()


def empty_package(file_name: str) -> bytes:
    """Stands in for an old release, of which a target needs only the name and the version."""
    name, version, architecture = file_name.removesuffix(".deb").split("_")
    fields = {"Package": name, "Version": version, "Architecture": architecture, "Maintainer": "-", "Description": "-"}
    Path(name, "DEBIAN").mkdir(parents=True, exist_ok=True)
    Path(name, "DEBIAN/control").write_text("".join(f"{key}: {value}\n" for key, value in fields.items()))
    subprocess.run(["dpkg-deb", "--build", name, file_name], check=True, capture_output=True)
    return Path(file_name).read_bytes()


def beyond_httpbin() -> Response | None:
    name = request.path.rpartition("/")[2]
    if name in ("cacert.pem", "ca2cert.pem", "client.pem", "client.key"):
        return Response(Path(name).read_bytes(), mimetype="application/octet-stream")
    if name == "ssl_client_verify":
        return Response(f"{DOMAIN}:{'SUCCESS' if request.environ.get('SSL_CLIENT_CERT') else 'NONE'}")
    if request.host.startswith("fail.") and request.scheme == "http":
        return Response(status=302, headers={"Location": f"https://{request.host}"})
    if request.host.startswith("sni"):
        return Response(request.host)
    if request.host == FILE_HOST:
        return Response(empty_package(name) if name.endswith(".deb") else archive())
    return None


def serve(port: int, certificate: str | None) -> None:
    context = None
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(f"{certificate}.pem", f"{certificate}.key")
        context.load_verify_locations("cacert.pem")
        context.verify_mode = ssl.CERT_OPTIONAL
    server = make_server("127.0.0.1", port, app, threaded=True, ssl_context=context)
    threading.Thread(target=server.serve_forever).start()


def main() -> None:
    os.chdir(tempfile.mkdtemp())
    make_certificate("cacert")
    make_certificate("ca2cert")
    make_certificate("client", "cacert")
    make_certificate("main", "cacert", CERTIFIED)
    make_certificate("other", "ca2cert", [f"self-signed.{DOMAIN}"])
    with Path("/etc/hosts").open("a") as hosts:
        hosts.write(f"127.0.0.1 {' '.join(CERTIFIED + OTHERS)}\n")
    app.before_request(beyond_httpbin)
    serve(80, None)
    serve(443, "main")
    serve(444, "other")
    Path("/run/web-is-ready").write_text(str(Path("cacert.pem").absolute()))
    threading.Event().wait()


if __name__ == "__main__":
    main()
