"""A throwaway PostgreSQL server on loopback, for the benchmark and the tests."""
import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The server refuses to run as root.
ACCOUNT = "postgres" if os.geteuid() == 0 else None


@dataclass(frozen=True)
class Server:
    port: int
    password: str

    def connect_string(self, driver: str = "PostgreSQL Unicode", database: str = "postgres") -> str:
        return f"Driver={{{driver}}};Server=127.0.0.1;Port={self.port};Database={database};UID=etl;PWD={self.password}"

    def uri(self, database: str = "postgres") -> str:
        return f"postgresql://etl:{self.password}@127.0.0.1:{self.port}/{database}?client_encoding=UTF8"

    def psql(self, *commands: str, database: str = "postgres") -> str:
        arguments = [f"--command={command}" for command in commands]
        return subprocess.run([program("psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", *arguments, self.uri(database)],
                              check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def program(name: str) -> str:
    """Debian keeps the server's programs off PATH."""
    return str(max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=name))


@contextlib.contextmanager
def running() -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="penstock-postgres-", dir="/dev/shm") as folder:
        def run(name: str, *arguments: str) -> None:
            subprocess.run([program(name), "-D", "data", *arguments], cwd=folder, user=ACCOUNT, check=True,
                           stdout=subprocess.DEVNULL)

        with socket.create_server(("127.0.0.1", 0)) as probe:
            server = Server(probe.getsockname()[1], os.urandom(8).hex())
        Path(folder, "password").write_text(server.password)
        if ACCOUNT:
            shutil.chown(folder, ACCOUNT)
            shutil.chown(Path(folder, "password"), ACCOUNT)
        run("initdb", "--username=etl", "--pwfile=password", "--auth=md5", "--encoding=UTF8", "--locale=C", "--no-sync")
        run("pg_ctl", "start", "--log=log", "-o", f"-h 127.0.0.1 -p {server.port} -k '' -F")
        try:
            yield server
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
