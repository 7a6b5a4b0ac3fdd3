# SPDX-License-Identifier: GPL-2.0
"""A real etcd of one member, which ends with the case."""

import base64
import http.client
import json
import shutil
import ssl

from .ktap import check, need_command, scratch, until
from .system import run


def certificates(address="127.0.0.1"):
    """A directory with ca.crt, and with server and client, each as .crt and .key."""
    need_command("openssl")
    directory = scratch()
    signed = ("-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false "
              f"-addext subjectAltName=IP:{address}")
    for name, how in ("ca", ""), ("server", signed), ("client", signed):
        run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
            f"-subj /CN={name} -keyout {name}.key -out {name}.crt {how}", cwd=directory)
    return directory


def encoded(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


class Etcd:
    """It listens in this namespace, whose loopback must be up. tls is from certificates()."""

    def __init__(self, netns, address="127.0.0.1", port=2379, tls=None):
        need_command("etcd")
        self.netns, self.address, self.port, self.tls = netns, address, port, tls
        self.url = f"{'https' if tls else 'http'}://{address}:{port}"
        self.directory, self.process = scratch(), None

    def start(self):
        tls, log = self.tls, self.directory / "log"
        secure = (f"--cert-file {tls}/server.crt --key-file {tls}/server.key "
                  f"--trusted-ca-file {tls}/ca.crt --client-cert-auth") if tls else ""
        with log.open("w") as output:
            self.process = self.netns.start(
                f"etcd --data-dir {self.directory}/data --listen-client-urls {self.url} "
                f"--advertise-client-urls {self.url} --heartbeat-interval 50 "
                f"--election-timeout 500 --listen-peer-urls http://127.0.0.1:{self.port + 1} "
                + secure, stdout=output)

        def answers():
            check(self.process.poll() is None, f"etcd has ended: {log.read_text()[-1000:]}")
            try:
                return "header" in self.call("kv/range", key=encoded("-"))
            except (OSError, ValueError, http.client.HTTPException):
                return False

        until(answers, "etcd", seconds=120, step=0.1)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self, empty=False):
        self.kill()
        if empty:
            shutil.rmtree(self.directory / "data")
        return self.start()

    def call(self, path, **request):
        """Ask the JSON gateway, which under emulation is far quicker than to start etcdctl."""
        if self.tls:
            context = ssl.create_default_context(cafile=self.tls / "ca.crt")
            context.load_cert_chain(self.tls / "client.crt", self.tls / "client.key")
            connection = http.client.HTTPSConnection(self.address, self.port, context=context,
                                                     timeout=20)
        else:
            connection = http.client.HTTPConnection(self.address, self.port, timeout=20)
        try:
            with self.netns.entered():
                connection.request("POST", f"/v3/{path}", json.dumps(request))
            return json.load(connection.getresponse())
        finally:
            connection.close()

    def put(self, key, value):
        """Return the revision."""
        return self.call("kv/put", key=encoded(key), value=encoded(value))["header"]["revision"]

    def get(self, key):
        found = self.call("kv/range", key=encoded(key)).get("kvs")
        return base64.b64decode(found[0].get("value", "")) if found else None
