"""Files named .gz and .zst, held to the gzip module and the zstd program."""
import gzip
import random
import subprocess
import zlib

from harness import MODES, ProgramTest


def zstd(data, *options):
    return subprocess.run(["zstd", "-q", "-c", *options], input=data, check=True, capture_output=True).stdout


CODECS = {".gz": (gzip.compress, gzip.decompress), ".zst": (zstd, lambda data: zstd(data, "-d"))}


def table(rows):
    draw = random.Random(1)
    return ("id,note\n" + "".join(f"{n},{draw.getrandbits(90):x}\n" for n in range(rows))).encode()


class Compression(ProgramTest):
    def copy(self, source, target, writing="", **how):
        return self.run_objects(f"""
            object 'INPT' "in" {{ filename = "{source}" }};
            object 'OUTP' "out" {{ input = "in", filename = "{target}", delimiter = ",", {writing} }};""", **how)

    def test_every_member_is_read(self):
        text = table(40000)
        for extension, (pack, _) in CODECS.items():
            parts = [text[:3], b"", text[3:700001], text[700001:]]
            self.write("IN" + extension.upper(), b"".join(map(pack, parts)) + b"\0" * 100)
            self.copy("IN" + extension.upper(), "out.csv")
            self.assertEqual(self.read("out.csv"), text.decode())

    def test_gzip_headers_that_straddle_a_read(self):
        # Reads are 256 KiB. A name in the header makes it long enough to be cut at every kind of place.
        def named(data):
            return b"\x1f\x8b\x08\x08" + bytes(6) + b"second.csv\0" + gzip.compress(data)[10:]
        for before in (1, 5, 10, 14, 21, 26, -3):
            rows = b"a\n" + b"x\n" * 131000
            while len(first := gzip.compress(rows, 0)) != 2**18 - before:
                rows = b"a" * (2**18 - before - len(first)) + rows
            self.write("in.gz", first + named(b"y\n"))
            self.copy("in.gz", "out.csv")
            self.assertEqual(self.read("out.csv"), rows.decode() + "y\n")

    def test_damage_fails_the_task(self):
        text = table(3000)
        for extension, (pack, _) in CODECS.items():
            whole = pack(text)
            flipped = whole[:20000] + bytes([whole[20000] ^ 1]) + whole[20001:]
            for damaged in (whole[:-1], whole[:-8], whole[:9000], whole[:5], flipped, whole + b"more", text):
                self.write("in" + extension, damaged)
                self.assertIn(f"in{extension} is damaged", self.copy("in" + extension, "out.csv", status=1).log)
                self.assertFalse((self.folder / "out.csv").exists())

    def test_the_bytes_written_do_not_depend_on_the_mode(self):
        text = table(30000)
        self.write("in.csv", text)
        for extension, (_, unpack) in CODECS.items():
            written = set()
            for mode in (None, ({}, ["-threads", "1"]), ({"PENSTOCK_MORSEL_BYTES": "4099"}, ["-threads", "3"])):
                self.copy("in.csv", "out" + extension, mode=mode)
                written.add((self.folder / ("out" + extension)).read_bytes())
            self.assertEqual([unpack(data) for data in written], [text])
        self.assertEqual(zlib.decompressobj(31).decompress((self.folder / "out.gz").read_bytes()), text)

    def test_append_adds_a_member(self):
        self.write("in.csv", "a,b\n3,4\n")
        for extension, (pack, unpack) in CODECS.items():
            for old, new in ((None, b"a,b\n3,4\n"), (b"", b"a,b\n3,4\n"), (b"a,b\n1,2", b"a,b\n1,2\n3,4\n")):
                for mode in MODES:
                    path = self.write("out" + extension, b"" if old is None else pack(old))
                    self.copy("in.csv", path.name, "append = true", mode=mode)
                    self.assertEqual(unpack(path.read_bytes()), new)
            for old, problem in ((pack(b"x,y\n"), "its header has"), (pack(table(9000))[:-3], "damaged")):
                path = self.write("out" + extension, old)
                self.assertIn(problem, self.copy("in.csv", path.name, "append = true", status=1).log)
                self.assertEqual(path.read_bytes(), old)
