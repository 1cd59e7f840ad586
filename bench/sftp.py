"""OpenSSH's SFTP server on loopback, for the benchmark and the tests."""
import os
import pwd
import shutil
import socket
import subprocess
import threading
from pathlib import Path
from typing import Any

# For root the server runs as daemon, since sshd would need a system directory.
ACCOUNT = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("daemon")


def make_ssh_key(path: Path, passphrase: str = "", kind: str = "ed25519") -> str:
    """Returns the public key."""
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-a", "1", "-N", passphrase, "-C", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


class SftpServer:
    """Starts an sshd for each connection, as inetd would. `home` is the login directory, and `keys` a folder that gets
    the files "key" and "known_hosts"."""

    def __init__(self, home: Path, keys: Path, passphrase: str = "", port: int = 0) -> None:
        self.user, self.home = ACCOUNT.pw_name, home
        self.sessions: list[subprocess.Popen[bytes]] = []
        self.listener = socket.create_server(("127.0.0.1", port))
        self.port = self.listener.getsockname()[1]
        keys.mkdir()
        make_ssh_key(keys / "key", passphrase)
        (keys / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {make_ssh_key(keys / 'host')}")
        (keys / "config").write_text(f"HostKey {keys}/host\nAuthorizedKeysFile {keys}/key.pub\nStrictModes no\n"
                                     f"PasswordAuthentication no\nSubsystem sftp internal-sftp -d {home}\n")
        self.how: dict[str, Any] = {}
        if not os.getuid():
            self.how = {"user": ACCOUNT.pw_uid, "group": ACCOUNT.pw_gid, "extra_groups": []}
            keys.parent.chmod(0o755)
            shutil.chown(keys / "host", self.user)
            for path in [home, *home.rglob("*")]:
                shutil.chown(path, self.user)
        self.thread = threading.Thread(target=self.serve, args=[keys / "config"], daemon=True)
        self.thread.start()

    def serve(self, config: Path) -> None:
        while True:
            try:
                connection, _ = self.listener.accept()
            except OSError:
                return
            with connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.sessions.append(subprocess.Popen(["/usr/sbin/sshd", "-i", "-q", "-f", str(config)],
                                                      stdin=connection.fileno(), stdout=connection.fileno(), **self.how))

    def close(self) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()
        for session in self.sessions:
            session.kill()
            session.wait()
