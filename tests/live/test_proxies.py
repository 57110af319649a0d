"""Proxies that the environment names."""

import os
import select
import socket
import socketserver
import ssl
import subprocess
import threading
from shutil import which

import pytest

import netsonde as ns
from netsonde.sources.web import hosts

from support.fakes import GitHub

PASSWORD = "pr0xy-s3cret"


@pytest.fixture
def through(monkeypatch):
    """Sets the only proxy variable, and has loopback taken for a host that needs a proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

    def crawl(fake, variable, setting, **options):
        source = fake.connect(**options)
        monkeypatch.setattr(hosts, "is_local", lambda host: False)
        monkeypatch.setenv(variable, setting)
        return ns.sample(source, "bfs", "u1")

    return crawl


class Tunnel(socketserver.ThreadingTCPServer):
    """A SOCKS5 and CONNECT proxy that leads to one server, whatever it is asked for."""

    daemon_threads = True
    greeting = b"\x05\x00"

    def __init__(self, fake):
        super().__init__(("127.0.0.1", 0), None)
        self.address, self.tunnels = f"127.0.0.1:{self.server_address[1]}", 0
        self.target = fake.server_address
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def finish_request(self, near, _):
        if near.recv(4096).startswith(b"CONNECT"):
            near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            near.sendall(self.greeting)
            if not near.recv(4096):
                return
            near.sendall(b"\x05\x00\x00\x01" + bytes(6))
        self.tunnels += 1
        with socket.create_connection(self.target) as far:
            while data := (end := select.select([near, far], [], [])[0][0]).recv(65536):
                (far if end is near else near).sendall(data)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_an_http_proxy(serve, through, scheme):
    proxy, fake = serve(GitHub, [(1, 2)]), serve(GitHub)
    assert through(fake, "http_proxy", proxy.url.replace("http://", scheme)).num_explored == 2
    assert (proxy.calls[0].target, fake.calls) == (f"{fake.url}/users/u1", [])


@pytest.mark.skipif(not which("openssl"), reason="needs openssl")
@pytest.mark.parametrize(
    ("variable", "prefix"),
    [("HTTPS_PROXY", ""), ("HTTPS_PROXY", "socks5://"), ("ALL_PROXY", "socks5h://")],
)
def test_https_through_a_tunnel(serve, through, monkeypatch, variable, prefix):
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out own.pem"
    subprocess.run(f"openssl req -x509 {key} {names}".split(), check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key.pem")
    fake = serve(GitHub, [(1, 2)])
    accept, accepted = fake.get_request, []

    def accept_with_tls():
        accepted.append(pair := accept())
        return context.wrap_socket(pair[0], server_side=True), pair[1]

    fake.get_request = accept_with_tls
    fake.url = fake.url.replace("http:", "https:")
    proxy = serve(Tunnel, fake)
    assert through(fake, variable, prefix + proxy.address).num_explored == 2
    assert proxy.tunnels == len(accepted)


@pytest.mark.parametrize("greeting", [b"HTTP/1.1 400 Bad Request\r\n\r\n", b""])
def test_a_proxy_that_does_not_speak_socks_pauses_the_crawl(serve, through, greeting):
    proxy = serve(Tunnel, fake := serve(GitHub, [(1, 2)]))
    proxy.greeting = greeting
    with pytest.raises(ns.SourceError, match="tries"):
        through(fake, "ALL_PROXY", f"socks5://{proxy.address}", timeout=0.05)
    assert not fake.calls


@pytest.mark.parametrize(
    "setting",
    [
        "ftp://me:{password}@{address}",
        "socks4://me:{password}@{address}",
        "http://me:{password}/x@{address}",
        "http://me:{password}@127.0.0.1:port",
        "http://me:{password}@127.0.0.1:99999",
        "me:{password}@",
    ],
)
def test_an_unusable_setting_is_named_without_its_password(serve, through, tmp_path, setting):
    proxy = serve(Tunnel, fake := serve(GitHub, [(1, 2)]))
    with pytest.raises(ns.InputError, match="HTTP_PROXY must look like") as raised:
        through(fake, "http_proxy", setting.format(password=PASSWORD, address=proxy.address))
    assert PASSWORD not in f"{raised.value} {raised.value.__context__}"
    assert (fake.calls, list(tmp_path.iterdir())) == ([], [])
