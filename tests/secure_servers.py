"""A certificate, an HTTPS server and OpenSSH's SFTP server, all for loopback."""
import functools
import http.server
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import threading


def make_certificate(folder):
    """A self-signed certificate for 127.0.0.1, with its key, in one file."""
    path = folder / "server.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                    "-days", "2", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path,
                    "-out", path], check=True, capture_output=True)
    return path


class HttpsServer:
    """Serves a folder. `answers` are (status, headers, body) for the next requests, in place of the files."""

    def __init__(self, folder, certificate):
        answers, requests = self.answers, self.requests = [], []

        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_GET(self):
                requests.append((self.path, self.headers.get("Authorization")))
                if not answers:
                    return super().do_GET()
                status, headers, body = answers.pop(0)
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
        self.server.handle_error = lambda *_: None  # a client may hang up on us
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.port = self.server.server_port
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()


def make_ssh_key(path, passphrase="", kind="ed25519"):
    """Returns the public key."""
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-a", "1", "-N", passphrase, "-C", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


class SftpServer:
    """Starts an sshd for each connection, as inetd would. `home` is the login directory, and `keys` a folder that gets
    the files "key" and "known_hosts". For root the server runs as daemon, since sshd would need a system directory."""

    def __init__(self, home, keys, passphrase=""):
        account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("daemon")
        self.user, self.home, self.sessions = account.pw_name, home, []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        keys.mkdir()
        make_ssh_key(keys / "key", passphrase)
        (keys / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {make_ssh_key(keys / 'host')}")
        (keys / "config").write_text(f"HostKey {keys}/host\nAuthorizedKeysFile {keys}/key.pub\nStrictModes no\n"
                                     f"PasswordAuthentication no\nSubsystem sftp internal-sftp -d {home}\n")
        self.how = {} if os.getuid() else {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        if self.how:
            keys.parent.chmod(0o755)
            shutil.chown(keys / "host", self.user)
            for path in [home, *home.rglob("*")]:
                shutil.chown(path, self.user)
        self.thread = threading.Thread(target=self.serve, args=[keys / "config"], daemon=True)
        self.thread.start()

    def serve(self, config):
        while True:
            try:
                connection, _ = self.listener.accept()
            except OSError:
                return
            with connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.sessions.append(subprocess.Popen(["/usr/sbin/sshd", "-i", "-q", "-f", config], stdin=connection,
                                                      stdout=connection, **self.how))

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()
        for session in self.sessions:
            session.kill()
            session.wait()
