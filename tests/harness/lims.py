"""A stand-in LIMS on loopback that takes webhooks and verifies them."""

import base64
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from tests.harness.processes import free_port


class Lims:
    def __init__(self):
        self.port = free_port()
        self.secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        self.status = 204
        self.received = []
        """The id and verified payload of each request."""
        self._server = None

    def config(self, path, retries=(0.3,) * 200, project="default", extra_secret=""):
        secrets = [self.secret, *filter(None, [extra_secret])]
        path.write_text(
            f'[[destination]]\nname = "lims"\nurl = "http://127.0.0.1:{self.port}/hook"\n'
            f'project = "{project}"\nsecrets = {secrets}\nretry_seconds = {list(retries)}\n'
        )
        return path

    @property
    def messages(self):
        """Without repeats, as a receiver keeps them."""
        return list(dict(self.received).values())

    def start(self):
        lims = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                payload = Webhook(lims.secret).verify(body, dict(self.headers))
                status = lims.status
                lims.received.append((self.headers["webhook-id"], payload))
                self.send_response(status)
                self.send_header("location", f"http://127.0.0.1:{lims.port}/elsewhere")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    __enter__ = start

    def __exit__(self, *_):
        self.stop()
