"""FTP on loopback. Penstock parses and rewrites every row and its peers only save the bytes."""
import contextlib
import itertools
import socket
import subprocess
import time
from pathlib import Path
from typing import Iterator

from job import Job

FILE_COUNT = 1000


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


PORT = free_port()
SITE = f"ftp://127.0.0.1:{PORT}"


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


def make_feed() -> None:
    Path("feed").mkdir()
    with open("sales.csv", "rb") as sales:
        header = sales.readline()
        for number in range(FILE_COUNT):
            Path(f"feed/{number:04}.csv").write_bytes(header + b"".join(itertools.islice(sales, 100)))


def copy(name: str) -> str:
    return f"""object 'INPT' "in" {{ input_type = "ftp", url = "{SITE}/{name}" }};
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
    Job("ftp", "copy a file from an FTP server", copy("sales.csv"), target=0.67, setting=ftp_server,
        others={"curl": ["curl", "-sS", "--noproxy", "*", "-o", "out.csv", f"{SITE}/sales.csv"]}),
    Job("ftp-many", "join 1,000 small files from an FTP server", copy("feed/*.csv"), target=0.67, setting=ftp_server,
        needs=["sales.csv", "feed"], makers={"feed": make_feed},
        others={"ftplib": ["/usr/bin/python3", "-c", JOIN_WITH_FTPLIB]}),
]
