"""A self-signed certificate for loopback."""

import subprocess

from tests.support import program


class Certificate:
    def __init__(self, folder):
        self.pem, self.key = folder / "certificate.pem", folder / "key.pem"
        command = [
            *(program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"),
            *("-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"),
            *("-keyout", self.key, "-out", self.pem),
        ]
        subprocess.run(command, check=True, capture_output=True)
