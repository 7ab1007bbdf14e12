"""Recordings on another host, through the real ssh and a real sshd on loopback."""
import contextlib
import gzip
import json
import os
import pathlib
import shlex
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import threading
import time
import unittest

PROGRAM = pathlib.Path(os.environ["OPSCOPE"])
DATA = pathlib.Path(__file__).resolve().parents[1] / "data"
TRACE = DATA / "planted/healthy.json.gz"
NOBODY = 65534


def listening_socket():
    listener = socket.create_server(("127.0.0.1", 0))
    return listener, listener.getsockname()[1]


class Server:
    """Gives each connection to an sshd of its own, through a relay that counts bytes and can break or stall."""

    def __init__(self, folder):
        self.home = folder / "home"
        self.home.mkdir()
        self.reset()
        for name in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
        # The account exists only for this sshd, and is never root.
        self.uid = os.getuid() or NOBODY
        os.chown(folder / "host_key", self.uid, -1)
        (folder / "passwd").write_text(f"tester:x:{self.uid}:{self.uid}::{self.home}:/bin/bash\n")
        (folder / "group").write_text(f"tester:x:{self.uid}:\n")
        (self.home / ".bashrc").write_text("echo 'Welcome to the cluster'; echo 'quota: 91%' >&2\n")
        unpacked = PROGRAM.parent / "sshd"
        self.sshd = shutil.copy(unpacked / "usr/sbin/sshd" if unpacked.exists() else "/usr/sbin/sshd", folder)
        settings = [f"HostKey {folder}/host_key", f"AuthorizedKeysFile {folder}/user_key.pub", "StrictModes no",
                    "UsePAM no", "PasswordAuthentication no", "KbdInteractiveAuthentication no"]
        # From OpenSSH 9.8 on, the server is several programs.
        for part in unpacked.glob("usr/lib/openssh/sshd-*"):
            settings.append(f"Sshd{part.name.removeprefix('sshd-')}Path {shutil.copy(part, folder)}")
        (folder / "sshd_config").write_text("\n".join(settings))
        self.folder = folder
        self.listener, self.port = listening_socket()
        threading.Thread(target=self.serve, daemon=True).start()

    def reset(self):
        self.sent_bytes = self.connection_count = 0
        self.most_bytes = float("inf")
        self.stalls = False

    def serve(self):
        while True:
            client, _ = self.listener.accept()
            self.connection_count += 1
            ours, theirs = socket.socketpair()
            environment = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_PASSWD": f"{self.folder}/passwd",
                           "NSS_WRAPPER_GROUP": f"{self.folder}/group"}
            identity = {} if os.getuid() else {"user": self.uid, "group": self.uid, "extra_groups": []}
            sshd = subprocess.Popen([self.sshd, "-i", "-f", self.folder / "sshd_config"], stdin=theirs, stdout=theirs,
                                    env=environment, **identity)
            theirs.close()
            threading.Thread(target=self.relay, args=(client, ours, False), daemon=True).start()
            threading.Thread(target=self.relay, args=(ours, client, True), daemon=True).start()
            threading.Thread(target=sshd.wait, daemon=True).start()

    def relay(self, source, target, is_counted):
        try:
            while block := source.recv(65536):
                self.sent_bytes += len(block) * is_counted
                if self.sent_bytes <= self.most_bytes or not is_counted:
                    target.sendall(block)
                elif not self.stalls:
                    break
            target.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass


class RemoteTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.folder.chmod(0o755)
        os.umask(0o022)
        cls.server = Server(cls.folder)
        closed, closed_port = listening_socket()
        closed.close()
        # Every name leads to loopback. This ssh is the real one with another configuration.
        (cls.folder / "ssh_config").write_text(f"""
            Host gone
                Port {closed_port}
            Host *
                HostName 127.0.0.1
                Port {cls.server.port}
                User tester
                IdentityFile {cls.folder}/user_key
                IdentityAgent none
                UserKnownHostsFile {cls.folder}/known_hosts
                StrictHostKeyChecking accept-new
                BatchMode yes
                RequestTTY force
                RemoteCommand tmux""")
        (cls.folder / "bin").mkdir()
        wrapper = cls.folder / "bin/ssh"
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(shutil.which("ssh"))} -F {cls.folder}/ssh_config "$@"\n')
        wrapper.chmod(0o755)

    def setUp(self):
        self.server.reset()
        self.here = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.copies = self.here / "copies"
        self.copies.mkdir()
        self.there = self.server.home / self._testMethodName
        self.there.mkdir()
        self.environment = {**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}", "TMPDIR": str(self.copies)}

    def tearDown(self):
        self.assertEqual(list(self.copies.iterdir()), [])

    def start(self, *words):
        return subprocess.Popen([PROGRAM, *map(str, words)], cwd=self.here, env=self.environment, text=True,
                                errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE)

    def outcome(self, *words):
        process = self.start(*words)
        out, errors = process.communicate(timeout=120)
        return process.returncode, out, errors

    def assert_as_local(self, path, *command):
        local = self.outcome(*command, path)
        self.assertEqual(local[0], 0, local)
        status, out, errors = self.outcome(*command, f"node:{path}")
        self.assertEqual((status, out.replace("node:/", "/"), errors), local)

    def assert_refused(self, name, cause):
        status, out, errors = self.outcome("op", name)
        self.assertEqual((status, out), (1, ""), errors)
        self.assertIn(cause, errors)
        self.assertNotIn(str(self.copies), errors)
        return errors

    def long_trace(self):
        """Its names are random, so it stays long when it is compressed."""
        events = [{"ph": "X", "cat": "cpu_op", "name": os.urandom(40).hex(), "pid": 1, "tid": 1, "ts": n, "dur": 1}
                  for n in range(30_000)]
        (self.there / "long.json").write_text(json.dumps(events))
        return self.there / "long.json"

    def test_each_kind_of_input_gives_what_it_gives_here(self):
        for name in ("planted/healthy.json.gz", "databases/nsight.sqlite.gz", "odd/four_ranks.tar.gz",
                     "traces/jax_mlp.xplane.pb.gz", "recorded/mlp", "planted/straggler"):
            with self.subTest(name):
                copy = shutil.copytree if (DATA / name).is_dir() else shutil.copy
                self.assert_as_local(copy(DATA / name, self.there / pathlib.Path(name).name), "advise")
        self.assert_as_local(self.there / "straggler", "ranks")

    def test_a_path_may_count_from_home(self):
        shutil.copy(TRACE, self.there)
        expected = self.outcome("op", TRACE)
        name = f"{self.there.name}/{TRACE.name}"
        for remote in (f"node:{name}", f"tester@node:~/{name}", f"[::1]:./{self.there.name}/../{name}",
                       f"node:{self.there.name}/"):
            self.assertEqual(self.outcome("op", remote), expected, remote)

    def test_a_path_stays_data(self):
        expected = self.outcome("op", TRACE)[:2]
        self.there.chmod(0o777)
        made = f"{self.there}/made"
        for name in ("a b", "it's", '"q"', "-n", "*", "é\udcff", "line\nbreak\n", "back\\slash", "a:b", "%s!x", "$HOME",
                     f"$(touch {made})", f"`touch {made}`", f"';touch {made};'"):
            with self.subTest(ascii(name)):
                folder = self.there / "names" / name
                folder.mkdir(parents=True)
                shutil.copy(TRACE, folder / name.replace("/", "_"))
                self.assertEqual(self.outcome("op", f"node:{folder}")[:2], expected)
                self.assertEqual(self.outcome("op", f"node:{folder}/{name.replace('/', '_')}")[:2], expected)
        self.assertFalse(os.path.exists(made))

    def test_a_host_stays_data(self):
        for host in ("a@-oProxyCommand=touch made", "a b", "$(touch made)", "a;touch made", "`id`@node", "[-F]"):
            self.assert_refused(f"{host}:trace.json", "no name of a host")
        self.assertEqual(self.server.connection_count, 0)
        self.assertFalse((self.here / "made").exists())

    def test_a_local_file_of_that_name_wins(self):
        shutil.copy(TRACE, self.here / "node:trace")
        self.assertEqual(self.outcome("op", "node:trace")[:2], self.outcome("op", TRACE)[:2])
        self.assert_refused("s3://bucket/trace.json", "No such file")
        self.assertEqual(self.server.connection_count, 0)

    def test_one_login_serves_all_files_of_a_host(self):
        job = shutil.copytree(DATA / "planted/straggler", self.there / "job")
        remote = self.outcome("ranks", *(f"node:{path}" for path in job.iterdir()))
        self.assertEqual(remote, self.outcome("ranks", *job.iterdir()))
        self.assertEqual(self.server.connection_count, 1)

    def test_text_travels_compressed_and_weights_stay_behind(self):
        text = gzip.decompress((DATA / "traces/torch_transformer.pt.trace.json.gz").read_bytes())
        (self.there / "run").write_bytes(text)
        (self.there / "model.safetensors").write_bytes(b"\0" * 8 + os.urandom(8_000_000))
        self.assert_as_local(self.there, "op")
        self.assertLess(self.server.sent_bytes, len(text) / 3)

    def test_links_are_followed_as_they_are_here(self):
        for name in ("logs/run_1", "scratch/run_2"):
            (self.there / name).mkdir(parents=True)
            shutil.copy(TRACE, self.there / name)
        (self.there / "logs/latest").symlink_to("run_1")
        (self.there / "logs/up").symlink_to("..")
        self.assert_as_local(self.there / "logs", "op")
        (self.there / "logs/elsewhere").symlink_to("../scratch/run_2")
        errors = self.assert_refused(f"node:{self.there}/logs", "holds 2 recordings")
        self.assertEqual(errors.replace("node:", ""), self.outcome("op", self.there / "logs")[2])
        self.assertEqual(self.outcome("op", errors.split()[-1])[:2], self.outcome("op", TRACE)[:2])

    def test_a_job_keeps_its_linked_ranks_and_names_those_it_lacks(self):
        job = self.there / "job"
        store = shutil.copytree(DATA / "planted/straggler", job / ".store")
        for rank, trace in enumerate(sorted(store.iterdir())):
            (self.there / f"elsewhere{rank}").mkdir()
            (self.there / f"elsewhere{rank}/trace.json.gz").symlink_to(trace)
            (job / f"rank{rank}").symlink_to(f"../elsewhere{rank}")
        (job / "rank2.json.gz").symlink_to("nothing")
        self.assert_as_local(job, "ranks")
        (job / "rank3").mkdir(mode=0)
        self.assertIn("rank3: this folder was left out", self.outcome("ranks", f"node:{job}")[2])

    def test_what_lies_below_a_recording_stays_behind(self):
        shutil.copy(TRACE, self.there)
        (self.there / "data").mkdir()
        self.long_trace().rename(self.there / "data/samples.json")
        self.assert_as_local(self.there, "op")
        self.assertLess(self.server.sent_bytes, TRACE.stat().st_size + 100_000)

    def test_a_linked_database_comes_with_its_log(self):
        (self.there / "real").mkdir()
        path = self.there / "real/a.sqlite"
        path.write_bytes(gzip.decompress((DATA / "databases/nsight.sqlite.gz").read_bytes()))
        (self.there / "latest.sqlite").symlink_to(path)
        with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as writer:
            writer.executescript("pragma journal_mode = wal; update CUPTI_ACTIVITY_KIND_KERNEL set end = end + 1000")
            self.assert_as_local(self.there / "latest.sqlite", "kernels")
            self.assertIn("-wal", self.outcome("kernels", f"node:{self.there}/latest.sqlite")[2])

    def test_a_checkpoint_comes_with_its_values(self):
        folder = shutil.copytree(DATA / "checkpoint", self.there / "checkpoint")
        words = ("scope", *folder.glob("graph*"), "-select", "tensor_value")
        index = next(folder.glob("*.index"))
        local = self.outcome(*words, f"--checkpoint_path={index}")
        self.assertEqual(local[0], 0)
        self.assertEqual(self.outcome(*words, f"--checkpoint_path=node:{index}"), local)

    def test_a_path_may_lead_into_an_archive(self):
        shutil.copy(TRACE, self.here)
        shutil.make_archive(self.there / "run", "zip", self.here, TRACE.name)
        self.assert_as_local(self.there / "run.zip" / TRACE.name, "op")

    def test_a_broken_connection_is_no_shorter_recording(self):
        path = self.long_trace()
        for name in (path, self.there):
            for most_bytes in (100_000, 900_000):
                self.server.reset()
                self.server.most_bytes = most_bytes
                self.assert_refused(f"node:{name}", f"node:{name}: the connection broke")

    def test_a_stalled_copy_can_be_interrupted(self):
        self.server.most_bytes, self.server.stalls = 300_000, True
        process = self.start("op", f"node:{self.long_trace()}")
        while self.server.sent_bytes < self.server.most_bytes and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.communicate(timeout=30), ("", "opscope: interrupted\n"))
        self.assertEqual(process.returncode, 130)

    def test_each_failure_names_its_cause(self):
        self.assert_refused("gone:trace.json", "Connection refused")
        self.assert_refused("stranger@node:trace.json", "Permission denied")
        self.assert_refused("node:no/such/trace.json", "node:no/such/trace.json: there is no such file or folder")
        self.assert_refused(f"node:{self.there}", f"node:{self.there}: the folder holds no profile")
        (self.there / "notes.txt").write_text("no trace")
        self.assert_refused(f"node:{self.there}/notes.txt", f"node:{self.there}/notes.txt: it is not a profile")
        (self.there / "notes.txt").chmod(0)
        self.assert_refused(f"node:{self.there}/notes.txt", "cannot read it")
        self.environment["TMPDIR"] = str(self.here / "missing")
        self.assert_refused(f"node:{self.there}", "TMPDIR")


unittest.main()
