#!/usr/bin/python3
"""A real FTP server on loopback, with faults to order.

    with FtpServer(folder, no_mlsd=True) as server:    # server.port, server.commands()

It runs as a program of its own, since pyftpdlib is installed for the system's Python only. The user "ann" may
write, and "anonymous" may read.
"""
import json
import os
import subprocess
import sys
import tempfile

USER, PASSWORD = "ann", "s3cret@pass"


class FtpServer:
    """The options:

    host            the address to listen on
    certificate     a PEM file with its key; TLS is then offered
    needs_tls       refuses logins and transfers without TLS
    no_epsv, no_mlsd    refuses the command
    no_overwrite    will not rename over a file, as on Windows
    no_rename_of    will not rename a file whose name ends in this
    keeps_bytes     of an upload; the rest is lost without a word
    cuts            for each download or upload in turn, the bytes after which it is broken off
    how             of a cut: "close" says that all went well, "hang up" drops both connections, "stall" goes silent
    then_becomes    a file that takes the downloaded one's place after a cut
    """

    def __init__(self, folder, **options):
        self.log = tempfile.NamedTemporaryFile(prefix="penstock-ftp-")
        self.process = subprocess.Popen(["/usr/bin/python3", __file__, str(folder), self.log.name,
                                         json.dumps(options, default=str)], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.port = int(self.process.stdout.readline())

    def commands(self, verb=""):
        """Those received so far that start with `verb`."""
        with open(self.log.name, encoding="utf-8") as log:
            return [line for line in log.read().splitlines() if line.startswith(verb)]

    def close(self):
        self.process.communicate()
        self.log.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def make_handler(log, options):
    from pyftpdlib import handlers
    base = handlers.TLS_FTPHandler if options.get("certificate") else handlers.FTPHandler
    refused = {name for name in ("EPSV", "MLSD") if options.get(f"no_{name.lower()}")}
    cuts, how = options.get("cuts", []), options.get("how", "close")

    class Transfer(base.dtp_handler):
        ac_out_buffer_size = 1 << 20

        def handle_read(self):
            super().handle_read()
            if cuts and self.receive and self.tot_bytes_received >= cuts[0]:
                cuts.pop(0)
                self.cmd_channel.close()

        handle_read_event = handle_read if not options.get("certificate") else base.dtp_handler.handle_read_event

    class Handler(base):
        dtp_handler = Transfer
        proto_cmds = {name: facts for name, facts in base.proto_cmds.items() if name not in refused}
        certfile = options.get("certificate")
        tls_control_required = tls_data_required = options.get("needs_tls", False)
        auth_failed_timeout = 0

        def decode(self, line):
            return os.fsdecode(line)

        def respond(self, reply, *more, **named):
            super().respond(reply.encode(errors="replace").decode(), *more, **named)

        def pre_process_command(self, line, cmd, arg):
            print(line, file=log, flush=True)
            super().pre_process_command(line, cmd, arg)

        def on_file_received(self, path):
            if "keeps_bytes" in options:
                os.truncate(path, options["keeps_bytes"])

        def ftp_RNTO(self, path):
            if (options.get("no_overwrite") and os.path.exists(path)) or \
                    self._rnfr.endswith(options.get("no_rename_of", "\0")):
                return self.respond("550 Will not rename.")
            return super().ftp_RNTO(path)

        def ftp_RETR(self, path):
            if not cuts:
                return super().ftp_RETR(path)
            with open(path, "rb") as file:
                start = file.read(cuts.pop(0))
            if "then_becomes" in options:
                os.replace(options.pop("then_becomes"), path)
            if how == "close":
                return self.push_dtp_data(start, cmd="RETR")
            self.respond("125 Here it comes.")
            self.data_channel.socket.setblocking(True)
            self.data_channel.socket.sendall(start)
            return self.close() if how == "hang up" else None

    Handler.unicode_errors = "surrogateescape"
    return Handler


def serve(folder, log_path, options):
    import logging
    import threading
    from pyftpdlib import authorizers, servers
    logging.basicConfig(level=logging.CRITICAL)
    handler = make_handler(open(log_path, "w", encoding="utf-8", errors="backslashreplace"), options)
    handler.authorizer = authorizers.DummyAuthorizer()
    handler.authorizer.add_user(USER, PASSWORD, folder, perm="elradfmwM")
    handler.authorizer.add_anonymous(folder)
    server = servers.FTPServer((options.get("host", "127.0.0.1"), 0), handler)
    print(server.address[1], flush=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()  # ends with the parent, however that ends
    os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2], json.loads(sys.argv[3]))
