"""FTP and SFTP on loopback. Penstock parses and rewrites every row and its peers only save the bytes."""
import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import Iterator

import sftp
from job import Job

FILE_COUNT = 1000


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


PORT = free_port()
SITE = f"ftp://127.0.0.1:{PORT}"
LOGIN = f"{sftp.ACCOUNT.pw_name}@127.0.0.1"
KEY, KNOWN_HOSTS = "sftp/keys/key", "sftp/keys/known_hosts"


@contextlib.contextmanager
def ftp_server() -> Iterator[None]:
    with subprocess.Popen(["/usr/bin/python3", "-m", "pyftpdlib", "-i", "127.0.0.1", "-p", str(PORT), "-d", "."],
                          stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", PORT)) == 0:
                        break
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


@contextlib.contextmanager
def sftp_server() -> Iterator[None]:
    folder = Path("sftp").resolve()
    (folder / "home").mkdir(parents=True)
    try:
        os.link("sales.csv", folder / "home" / "sales.csv")
        os.chmod(".", 0o755)
        with contextlib.closing(sftp.SftpServer(folder / "home", folder / "keys", port=PORT)):
            yield
    finally:
        shutil.rmtree(folder)


def make_feed() -> None:
    Path("feed").mkdir()
    with open("sales.csv", "rb") as sales:
        header = sales.readline()
        for number in range(FILE_COUNT):
            Path(f"feed/{number:04}.csv").write_bytes(header + b"".join(itertools.islice(sales, 100)))


def copy(url: str, login: str = "") -> str:
    return f"""object 'INPT' "in" {{ input_type = "ftp", url = "{url}"{login} }};
        object 'OUTP' "out" {{ input = "in", filename = "out.csv", delimiter = "," }};"""


# Debian 12's curl is no measure here: it stalls for a second on some files.
JOIN_WITH_FTPLIB = f"""
import ftplib
with ftplib.FTP() as ftp, open("out.csv", "wb") as out:
    ftp.connect("127.0.0.1", {PORT})
    ftp.login()
    ftp.cwd("feed")
    for name in sorted(ftp.nlst()):
        parts = []
        ftp.retrbinary("RETR " + name, parts.append)
        text = b"".join(parts)
        out.write(text.partition(b"\\n")[2] if out.tell() else text)
"""

JOBS = [
    Job("ftp", "copy a file from an FTP server", copy(f"{SITE}/sales.csv"), target=0.67, setting=ftp_server,
        others={"curl": ["curl", "-sS", "--noproxy", "*", "-o", "out.csv", f"{SITE}/sales.csv"]}),
    Job("ftp-many", "join 1,000 small files from an FTP server", copy(f"{SITE}/feed/*.csv"), target=0.67,
        setting=ftp_server, needs=["sales.csv", "feed"], makers={"feed": make_feed},
        others={"ftplib": ["/usr/bin/python3", "-c", JOIN_WITH_FTPLIB]}),
    Job("sftp", "copy a file from an SFTP server", target=0.67, setting=sftp_server,
        penstock=copy(f"sftp://{LOGIN}:{PORT}/~/sales.csv", f', key_file = "{KEY}", known_hosts = "{KNOWN_HOSTS}"'),
        others={"sftp": ["sftp", "-q", "-F", "none", "-i", KEY, "-o", f"UserKnownHostsFile={KNOWN_HOSTS}", "-P", str(PORT),
                         f"{LOGIN}:sales.csv", "out.csv"]}),
]
