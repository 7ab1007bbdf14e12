"""The recorder finds the steps of PyTorch programs, and records what they do."""

import json
import os
import sys
import unittest

from harness import FOLLOWS_EVERY_LINE, OPSCOPE, TORCH, TRAINING, RecorderCase


class Steps(RecorderCase):
    def test_training_with_a_scheduler_and_a_loader(self):
        self.write(TRAINING, """
            scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 3)
            for x in torch.utils.data.DataLoader(torch.randn(400, 16), 8, num_workers=1):
                loss = train_step()
                scheduler.step()
            print(loss)
            """)
        self.assertIn("a step is each call of SGD.step", self.record_unharmed("--steps=3", "--skip=12"))
        self.assertEqual(self.step_numbers(), [12, 13, 14])
        self.assertEqual(self.runs_per_step("aten::linear"), 2)
        self.assertEqual([path.name for path in self.recording.iterdir()], ["trace.pt.trace.json"])
        self.assert_recorder_is_hidden()

    def test_a_step_holds_all_accumulated_batches_and_no_first_evaluation(self):
        self.write(TRAINING, """
            with torch.no_grad():
                for batch in range(60):
                    model(x)
            for batch in range(200):
                model(x).sum().backward()
                if batch % 4 == 3:
                    optimizer.step()
            """)
        self.record()
        self.assertEqual(self.runs_per_step("aten::linear"), 8)

    def test_a_step_holds_all_optimizers(self):
        self.write(TORCH, """
            critic, generator = nn.Linear(4, 1), nn.Linear(4, 4)
            of_critic = torch.optim.SGD(critic.parameters(), 0.1)
            of_generator = torch.optim.Adam(generator.parameters())
            for step in range(50):
                for turn in range(3):
                    critic(torch.ones(4)).backward()
                    of_critic.step()
                critic(generator(torch.ones(4))).backward()
                of_generator.step()
            """)
        self.record()
        self.assertEqual(self.runs_per_step("Optimizer.step#SGD.step"), 3)
        self.assertEqual(self.runs_per_step("Optimizer.step#Adam.step"), 1)

    def test_inference_of_one_model_on_both_halves_of_a_pair(self):
        self.write(TORCH, """
            model, transform = nn.Sequential(nn.Linear(4, 4)), nn.Tanh()
            for request in range(50):
                samples = [transform(torch.ones(4)) for sample in range(8)]
                left = model(samples[0])
                right = model(samples[1])
            print(left.sum().item(), "__call__" in vars(nn.Sequential))
            """)
        self.record_unharmed()
        self.assertEqual(self.runs_per_step("aten::linear"), 2)
        self.assertEqual(self.runs_per_step("aten::tanh"), 8)
        self.assert_recorder_is_hidden()

    def test_a_named_function_is_the_step(self):
        self.write(TORCH, """
            def main():
                weights = torch.ones(4, 4)
                def advance(times, *, scale=2):
                    for turn in range(times):
                        result = torch.mm(weights, weights) * scale
                    return result
                for step in range(50):
                    result = advance(3)
                print(result.sum().item(), advance.__code__.co_name)
            main()
            """)
        self.assertIn("Name the function that runs once in each step", self.record().stderr)
        self.record_unharmed("--step_function=advance")
        self.assertEqual(self.runs_per_step("aten::mm"), 3)
        self.assert_recorder_is_hidden()

    def test_steps_on_another_thread(self):
        self.write(TRAINING, """
            import threading
            thread = threading.Thread(target=lambda: print([train_step() for step in range(50)][-1]))
            thread.start()
            thread.join()
            """)
        self.record_unharmed()
        self.assertEqual(self.runs_per_step("aten::linear"), 2)

    def test_one_thread_of_a_pool_is_recorded(self):
        self.write(TORCH, """
            import concurrent.futures
            model = nn.Linear(4, 4)
            with concurrent.futures.ThreadPoolExecutor(2) as pool:
                list(pool.map(lambda request: (model(torch.ones(4)), time.sleep(0.005)), range(1000)))
            """)
        self.record()
        self.assertEqual(len(self.step_numbers()), 5)

    def test_weights_that_are_updated_by_hand(self):
        self.write(TORCH, """
            weights = torch.ones(4, requires_grad=True)
            for step in range(40):
                weights.tanh().sum().backward()
                weights.data -= 0.1 * weights.grad
            """)
        self.assertIn("a step is each call of backward", self.record().stderr)
        self.assertEqual(self.runs_per_step("aten::tanh"), 1)

    def test_the_capture_of_a_simulated_graph_is_recorded_and_its_replays_are_the_steps(self):
        self.write(TORCH, """
            class Simulated:
                capture_begin = capture_end = lambda self, *args, **options: None
                replay = lambda self: torch.ones(4).tanh()
            class Graph(torch.cuda.CUDAGraph, Simulated):
                __new__ = lambda kind: object.__new__(kind)
                __init__ = __del__ = lambda self: None
            model, graph = nn.Linear(4, 4), Graph()
            graph.capture_begin()
            model(torch.ones(4))  # captured
            graph.capture_end()
            for step in range(40):
                graph.replay()
            """)
        self.assertIn("a step is each call of CUDAGraph.replay", self.record().stderr)
        self.assertEqual(self.rows("scope")[0]["total_parameters"], 20)
        self.assertIn("# captured", (self.recording / "capture_traces/capture1.pt.trace.json").read_text())

    def test_each_rank_records_the_same_steps(self):
        self.write(TRAINING, """
            torch.distributed.init_process_group("gloo")
            model = nn.parallel.DistributedDataParallel(model)
            for step in range(40):
                train_step()
                if torch.distributed.get_rank() == 1:
                    time.sleep(0.02)
            torch.distributed.destroy_process_group()
            """)
        self.record(launcher=["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1",
                              "--nproc-per-node=2"])
        self.assertEqual(sorted(os.listdir(self.recording)), ["rank0.pt.trace.json", "rank1.pt.trace.json"])
        summary = self.ask("advise")
        self.assertEqual([step["step"] for step in summary["steps"]], [10, 11, 12, 13, 14])
        self.assertEqual(summary["slowest_rank"], "rank1")
        self.assertIsNotNone(summary["profiled_step_micros"])
        self.assertEqual(self.rows("scope")[0]["total_parameters"], 16 * 16 + 16 + 16 + 1)

    def test_ranks_that_multiprocessing_starts(self):
        self.write(TORCH, """
            def rank_main(rank):
                store = "file://" + os.path.abspath("store")
                torch.distributed.init_process_group("gloo", store, rank=rank, world_size=2)
                model = nn.parallel.DistributedDataParallel(nn.Linear(4, 4))
                optimizer = torch.optim.SGD(model.parameters(), 0.1)
                for step in range(13):
                    model(torch.ones(4)).sum().backward()
                    optimizer.step()
                torch.distributed.barrier()
            if __name__ == "__main__":
                torch.multiprocessing.start_processes(rank_main, nprocs=2, start_method="fork")
            """)
        self.record()
        self.assertEqual(sorted(os.listdir(self.recording)), ["rank0.pt.trace.json", "rank1.pt.trace.json"])
        self.assertEqual(self.step_numbers(), [10, 11, 12])

    def test_a_loop_that_marks_its_own_steps(self):
        self.write(TRAINING, """
            import opscope
            with opscope.record("recording", steps=3, skip=4) as recording:
                for step in range(30):
                    train_step()
                    recording.step()
            print("true step", opscope.advise(recording)["unprofiled_step_micros"] > 0)
            """)
        done = self.run_command(sys.executable, self.program)
        self.assertEqual(done.stderr, "")
        self.assertIn("The step is bound by the host", done.stdout)
        self.assertIn("true step True", done.stdout)
        self.assertEqual(self.step_numbers(), [4, 5, 6])
        self.assert_recorder_is_hidden()


class Compiled(RecorderCase):
    COUNTING_COMPILER = TORCH + """
        graphs = []
        def counting(graph, inputs):
            graphs.append(len(graph.graph.nodes))
            return graph.forward
        class Broken(nn.Module):
            def __init__(self):
                super().__init__()
                self.first, self.second = nn.Linear(4, 4), nn.Linear(4, 4)
            def forward(self, x):
                x = self.first(x)
                torch._dynamo.graph_break()
                return self.second(x).sum()
        model, x = Broken(), torch.ones(4)
        """.replace("\n        ", "\n")

    def check(self, loop):
        self.write(self.COUNTING_COMPILER, loop, "print(loss.item(), graphs)\n")
        self.record_unharmed()
        self.assertEqual(self.runs_per_step("aten::linear"), 2)
        self.assert_recorder_is_hidden()

    def test_a_compiled_model(self):
        self.check("""
            model = torch.compile(model, backend=counting)
            for step in range(50):
                loss = model(x)
            """)

    def test_a_compiled_function(self):
        self.check("""
            @torch.compile(backend=counting)
            def infer(x):
                return model(x * 2)
            for step in range(50):
                loss = infer(x)
            """)

    def test_a_compiled_step_with_its_optimizer(self):
        self.check("""
            optimizer = torch.optim.Adam(model.parameters())
            @torch.compile(backend=counting)
            def train_step(x):
                loss = model(x)
                loss.backward()
                optimizer.step()
                return loss
            for step in range(50):
                loss = train_step(x)
            """)


class Contents(RecorderCase):
    @unittest.skipUnless(FOLLOWS_EVERY_LINE, "only calls have lines before Python 3.12")
    def test_each_operator_is_on_its_line(self):
        self.write(TRAINING, """
            for step in range(40):
                train_step()
                for turn in range(300):
                    a = x + x  # adds
                    b = a * a  # multiplies
            """)
        self.record()
        for op_type, marker in (("aten::add", "# adds"), ("aten::mul", "# multiplies")):
            rows = self.rows("code", "-account_type_regexes", op_type, "-min_occurrence", "0")
            on_line = [row for row in rows if row["name"].startswith(self.line_of(marker))]
            self.assertEqual([(row["run_count"], marker in row["name"]) for row in on_line], [(300, True)])

    def test_a_call_is_on_its_line(self):
        self.write(TRAINING, """
            for step in range(40):
                train_step()
                time.sleep(0.02)  # sleeps
            """)
        self.record()
        self.assertEqual(self.heaviest_line(), self.line_of("# sleeps") + "<module>:time.sleep(0.02)  # sleeps")

    @unittest.skipUnless(FOLLOWS_EVERY_LINE, "only calls have lines before Python 3.12")
    def test_a_tight_loop_has_its_time_each_time_that_it_runs(self):
        self.write(TRAINING, """
            def digest(count):
                total = 1
                for i in range(count):
                    total = (total * 31 + i) ** 3 % 1000003  # computes
                return total
            for step in range(40):
                train_step()
                keys = [digest(20000) for part in range(4)]
            """)
        self.record()
        self.assertTrue(self.heaviest_line().startswith(self.line_of("# computes")), self.heaviest_line())
        finding = self.ask("advise")["findings"][0]
        self.assertEqual(finding["title"], "Python code in digest holds up the step")
        self.assertEqual(finding["frame"], self.line_of("# computes") + "digest")
        self.assertIn("# computes", finding["source"])
        self.assertLess((self.recording / "trace.pt.trace.json").stat().st_size, 2_000_000)

    def test_a_slow_step_names_its_line(self):
        self.write(TRAINING, """
            def main():
                for step in range(40):
                    train_step()
                    if step % 5 == 4:
                        time.sleep(0.2)  # evaluates
            main()
            """)
        self.record("--skip=10")
        findings = self.ask("advise")["findings"]
        self.assertEqual(findings[0]["frame"], self.line_of("# evaluates") + "main")

    def test_modules_have_their_names_and_parameters(self):
        self.write(TORCH, """
            class Model(nn.Module):
                def __init__(self):
                    super().__init__()
                    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
                    self.encoder = nn.TransformerEncoder(layer, 4)
                    self.embed, self.head = nn.Embedding(10, 8), nn.Linear(8, 10)
                    self.head.weight = self.embed.weight
                    self.unused = nn.Linear(3, 3).requires_grad_(False)
                def forward(self, ids):
                    return self.head(self.encoder(self.embed(ids)))
            model, other = Model(), nn.Linear(100, 100)
            for step in range(40):
                model(torch.zeros(1, 4, dtype=torch.long))
            print(sum(parameter.numel() for parameter in model.parameters()))
            """)
        count = int(self.record().stdout)
        rows = {row["name"]: row for row in self.rows("scope")}
        self.assertEqual(rows["_TFProfRoot"]["total_parameters"], count)
        layer = rows["Model/encoder/encoder.layers.3/encoder.layers.3.linear1"]
        self.assertEqual(layer["total_parameters"], 8 * 16 + 16)
        self.assertEqual(layer["total_float_ops"], 2 * 4 * 8 * 16)
        trainable = self.rows("scope", "-account_type_regexes", "_trainable_variables")
        self.assertEqual(trainable[0]["total_parameters"], count - 12)

    def test_the_trace_is_plain_json_without_secrets(self):
        self.write(TRAINING, """
            password = "not-for-the-trace"
            for step in range(40):
                train_step()  # a remark
            """)
        environment = {**os.environ, "TOKEN": "not-for-the-trace"}
        self.record("--memory", env=environment)
        text = (self.recording / "trace.pt.trace.json").read_text()
        self.assertIn("traceEvents", json.loads(text))
        self.assertIn("# a remark", text)
        self.assertNotIn("not-for-the-trace", text)
        self.assertGreater(self.ask("advise")["peak_bytes"], 0)

        self.recording = self.folder / "without_source"
        self.record("--no_source")
        self.assertNotIn("# a remark", (self.recording / "trace.pt.trace.json").read_text())
        self.assertIn(self.line_of("# a remark") + "<module>", [row["name"] for row in self.rows("code")])

    def test_the_gate_goes_by_the_true_step(self):
        # Each step takes as long as it is told to, but the profiler makes the one with the calls far slower.
        loop = """
            def nothing(): pass
            for step in range(40):
                end = time.perf_counter() + {seconds}
                train_step()
                for call in range({calls}):
                    nothing()
                time.sleep(max(end - time.perf_counter(), 0) if not torch.autograd._profiler_enabled() else 0.02)
            """
        for name, seconds, calls in (("before", 0.04, 0), ("calls", 0.04, 30000), ("slower", 0.08, 0)):
            self.write(TRAINING, loop.format(seconds=seconds, calls=calls))
            self.recording = self.folder / name
            self.record()
        for name, status in (("calls", 0), ("slower", 3)):
            done = self.run_command(OPSCOPE, "advise", name, "--baseline=before", "--fail_above=30%")
            self.assertEqual(done.returncode, status, done.stderr)


if __name__ == "__main__":
    unittest.main()
