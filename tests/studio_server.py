"""A running `penstock studio`, and a client for its requests."""
import http.client
import json
import subprocess
import tempfile
from urllib.parse import urlsplit

from harness import PENSTOCK

UTF_8 = {"encoding": "utf-8", "signed": False}


class Refused(Exception):
    pass


class StudioServer:
    def __init__(self, *arguments):
        self.log = tempfile.TemporaryFile()
        self.process = subprocess.Popen([PENSTOCK, "studio", *arguments], stdout=subprocess.PIPE, stderr=self.log)
        self.url = self.process.stdout.readline().decode().strip()
        if not self.url:
            self.close()
        self.port, self.prefix = urlsplit(self.url).port, urlsplit(self.url).path

    def close(self):
        self.process.terminate()
        self.process.communicate(timeout=30)
        with self.log:
            self.log.seek(0)
            assert self.process.returncode == 0, self.log.read().decode()

    def send(self, method, path, body=None, headers=None):
        """Gives the response, unread."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, {"Connection": "close", **(headers or {})})
        return connection.getresponse()

    def start(self, name, **body):
        return self.send("POST", self.prefix + name, json.dumps({"path": "job.int", "storage": UTF_8, **body}))

    def finish(self, response):
        """Gives the result, and leaves all the events in `events`."""
        with response:
            assert response.status == 200, response.read()
            self.events = [json.loads(line) for line in response]
        assert not any("Sanitizer" in text or "runtime error" in text for text in self.each("output")), self.events
        for error in self.each("error"):
            raise Refused(error["message"])
        return self.each("result")[0]

    def ask(self, name, **body):
        return self.finish(self.start(name, **body))

    def each(self, kind):
        return [event[kind] for event in self.events if kind in event]
