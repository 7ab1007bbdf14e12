"""Fills a fuzz target's corpus: make_corpus.py TARGET FOLDER. Needs protoc.

The seeds are simulated recordings that use every field that a reader knows, and are small enough for a mutation to
hit one. The beginning of each fixture joins them, since readers take files that are cut short.
"""

import bz2
import gzip
import hashlib
import io
import lzma
import pathlib
import pickle
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib

HERE = pathlib.Path(__file__).resolve().parent
PROTO = HERE.parents[1] / "proto"


def escaped(data):
    return "".join(f"\\{byte:03o}" for byte in data)


def text_of(message):
    """In a seed, `<Name>` stands for the bytes of another seed."""
    text = (HERE / "seeds/messages" / f"{message}.txt").read_text()
    return re.sub(r"<(\w+)>", lambda match: escaped(encoded(match[1])), text)


def encoded(message, text=None):
    command = ["protoc", f"--proto_path={PROTO}", f"--encode=opscope.pb.{message}", "tfprof.proto", "xspace.proto"]
    return subprocess.run(command, input=(text or text_of(message)).encode(), stdout=subprocess.PIPE, check=True).stdout


def event_file():
    """The checksums are left at 0, since opscope does not read them."""
    run = f'step: 3 tagged_run_metadata {{ run_metadata: "{escaped(encoded("RunMetadata"))}" }}'
    events = [b"\x1a\x0dbrain.Event:2", encoded("Event", f'graph_def: "{escaped(encoded("GraphDef"))}"'),
              encoded("Event", run)]
    return b"".join(struct.pack("<QI", len(event), 0) + event + bytes(4) for event in events)


def snapshot():
    frames = [{"filename": "??", "line": 0, "name": "at::_ops::mm::call"}, {"filename": "a.py", "line": 3, "name": "f"}]
    actions = ("segment_alloc", "alloc", "free_requested", "free_completed", "alloc", "oom", "segment_unmap")
    events = [{"action": action, "addr": 512, "size": 100, "time_us": 5 + number, "device_free": 9, "frames": frames}
              for number, action in enumerate(actions)]
    blocks = [{"address": address, "size": 512, "requested_size": 100, "state": "active_allocated", "frames": frames}
              for address in (0, 512)]
    return {"segments": [{"device": 0, "address": 0, "total_size": 2048, "segment_pool_id": (0, 0), "blocks": blocks}],
            "device_traces": [events]}


def archives():
    trace = (HERE / "seeds/chrome/pytorch.json").read_bytes()
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("job/rank0.json", trace)
        archive.writestr("job/rank1.json.gz", gzip.compress(trace, mtime=0), zipfile.ZIP_DEFLATED)
    with tarfile.open(fileobj=tarred, mode="w") as archive:
        member = tarfile.TarInfo("TP-1/trace.json")
        member.size = len(trace)
        archive.addfile(member, io.BytesIO(trace))
    return [zipped.getvalue(), tarred.getvalue(), lzma.compress(tarred.getvalue()), bz2.compress(zipped.getvalue())]


def stored_tensors():
    """Each is an entry after its length, for a shape of 2 by 1, and then the data. The checksum is left out."""
    for dtype, data in ((1, struct.pack("<2f", 1.5, -2)), (19, struct.pack("<2e", 1.5, -2)), (7, b"\1\2sum.abc")):
        entry = bytes([8, dtype]) + b"\x12\x08\x12\x02\x08\x02\x12\x02\x08\x01" + bytes([40, len(data)])
        yield bytes([len(entry)]) + entry + data


def seeds():
    messages = {"graph": "GraphDef", "run": "RunMetadata", "oplog": "OpLogProto", "profile": "ProfileProto",
                "xspace": "XSpace"}
    found = {target: [encoded(message)] for target, message in messages.items()}
    found["graph"].append(encoded("MetaGraphDef", f"graph_def {{ {text_of('GraphDef')} }}"))
    found["events"] = [event_file()]
    found["text"] = [text_of(message).encode() for message in messages.values()]
    found["digest"] = [(HERE.parent / "data/stored/job_v1.digest").read_bytes()]
    found["snapshot"] = [pickle.dumps(snapshot(), protocol) for protocol in (2, 4)]
    found["database"] = [gzip.decompress(path.read_bytes()) for path in (HERE.parent / "data/databases").iterdir()]
    found["archive"] = archives()
    found["checkpoint"] = [(HERE.parent / "data/checkpoint/model.index").read_bytes(), *stored_tensors()]
    every = [seed for of_target in found.values() for seed in of_target]
    found["detection"] = every + [gzip.compress(every[0], mtime=0), text_of("GraphDef").encode("utf-16")]
    return found


def beginnings():
    for path in sorted((HERE.parent / "data").rglob("*")):
        if path.is_file() and path.parent.name != "cases":
            stored = path.read_bytes()
            is_gzip = stored.startswith(b"\x1f\x8b")
            yield zlib.decompressobj(wbits=31).decompress(stored, 3000) if is_gzip else stored[:3000]


def main():
    target, corpus = sys.argv[1], pathlib.Path(sys.argv[2])
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in [] if target == "command" else [*seeds().get(target, []), *beginnings()]:
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    for path in [*HERE.glob(f"seeds/{target}/*"), *HERE.glob(f"regressions/{target}/*")]:
        shutil.copy(path, corpus)


main()
