"""How long the studio takes to answer a request for an object's first rows."""
import json
import subprocess
import time
import urllib.request

from bench import Bench
from job import Job, whole_script


def seconds_to_answer(url: str, script: str) -> float:
    body = {"path": "job.int", "storage": {"encoding": "utf-8", "signed": False}, "text": script, "id": "OUTP:out"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    start = time.perf_counter()
    with direct.open(url + "preview", json.dumps(body).encode()) as response:
        answer = response.read()
    seconds = time.perf_counter() - start
    if not any(json.loads(line).get("result", {}).get("state") == "done" for line in answer.splitlines()):
        raise RuntimeError(f"the preview failed: {answer[:500]!r}")
    return seconds


def print_previews(bench: Bench, jobs: list[Job]) -> None:
    print("| Job | Preview of its output |\n|---|---|")
    with subprocess.Popen([bench.penstock, "studio", "."], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as studio:
        try:
            assert studio.stdout
            url = studio.stdout.readline().strip()
            for job in jobs:
                bench.make_inputs(job)
                if isinstance(job.penstock, str):
                    seconds = min(seconds_to_answer(url, whole_script(job.penstock)) for _ in range(bench.rounds))
                    print(f"| {job.name} | {seconds * 1000:.0f} ms |", flush=True)
        finally:
            studio.terminate()
