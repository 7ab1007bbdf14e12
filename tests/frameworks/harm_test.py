"""Whatever happens, the recorder costs the program at most the recording."""

import json
import resource
import signal
import unittest

from harness import TORCH, TRAINING, RecorderCase


class Harm(RecorderCase):
    def test_an_exit_during_the_recording_keeps_the_whole_steps(self):
        self.write(TRAINING, """
            for step in range(7):
                print(train_step())
            model(x)
            sys.exit(7)
            """)
        self.assertIn("because the program ended", self.record_unharmed("--skip=5", status=7))
        self.assertEqual(self.step_numbers(), [5, 6])
        self.assertEqual(self.runs_per_step("aten::linear"), 2)

    def test_an_exception_while_the_profiler_is_only_prepared(self):
        self.write(TRAINING, """
            for step in range(4):
                train_step()
            raise ValueError("the program's own")
            """)
        messages = self.record_unharmed("--skip=5", status=1)
        self.assertIn("nothing was recorded: the program ended in step 4", messages)
        self.assertFalse(self.recording.exists())

    def test_a_thread_that_ends_during_the_recording(self):
        self.write(TRAINING, """
            import threading
            thread = threading.Thread(target=lambda: print([train_step() for step in range(7)][-1]))
            thread.start()
            thread.join()
            print(train_step())
            """)
        self.assertIn("because the thread of the steps ended", self.record_unharmed("--skip=5"))
        self.assertEqual(self.step_numbers(), [5, 6])

    def test_a_signal_that_kills_the_program(self):
        self.write(TRAINING, """
            for step in range(7):
                train_step()
            os.kill(os.getpid(), 15)
            """)
        self.assertIn("the program was killed", self.record("--skip=5", status=-signal.SIGTERM).stderr)

    def test_stop_ends_the_program_once_it_is_recorded(self):
        self.write(TRAINING, """
            try:
                while True:
                    train_step()
            finally:
                print("cleaned up")
            """)
        self.assertEqual(self.record("--stop").stdout, "cleaned up\n")
        self.assertEqual(len(self.step_numbers()), 5)

    def test_a_profiler_of_the_programs_own(self):
        program = """
            for step in range({before}):
                train_step()
            with torch.autograd.profiler.profile() as own:
                for step in range(30):
                    train_step()
            print(sum(event.name == "aten::linear" for event in own.function_events))
            for step in range({after}):
                train_step()
            """
        for before, after, message in ((0, 0, "the program runs a profiler of its own"),
                                       (4, 0, "the program started a profiler of its own in step 4"),
                                       (7, 0, "fewer steps were recorded than asked for"), (0, 20, "recorded into")):
            with self.subTest(before=before, after=after):
                self.recording = self.folder / f"recording_{before}_{after}"
                self.write(TRAINING, program.format(before=before, after=after))
                done = self.record("--skip=5")
                self.assertEqual(done.stdout, "60\n")
                self.assertIn(message, done.stderr)

    def test_a_disk_with_no_room_for_the_trace(self):
        self.write(TRAINING, "print([train_step() for step in range(40)][-1])\n")
        plain = self.record().stdout
        self.recording = self.folder / "small"
        done = self.record(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
        self.assertEqual(done.stdout, plain)
        self.assertIn("nothing was recorded: the trace could not be written", done.stderr)
        self.assertFalse(self.recording.exists())

    def test_a_fault_in_the_recorder(self):
        self.write(TRAINING, """
            torch.profiler.record_function = None
            print([train_step() for step in range(40)][-1], torch.autograd._profiler_enabled(), sys.getprofile())
            """)
        self.assertIn("nothing was recorded: the recorder failed with TypeError", self.record_unharmed())

    def test_a_model_and_its_optimizer_can_be_saved_at_any_step(self):
        self.write(TRAINING, """
            import copy, pickle
            scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 3)
            for step in range(20):
                train_step()
                saved = pickle.dumps((copy.deepcopy(model), optimizer, scheduler.state_dict()))
                assert b"opscope" not in saved
            print(len(saved))
            """)
        self.record_unharmed("--skip=3")

    def test_workers_that_are_forked_during_the_recording_record_nothing(self):
        self.write(TRAINING, """
            embed = nn.Linear(16, 16).requires_grad_(False)
            def collate(rows):
                assert sys.getprofile() is None
                return torch.stack([embed(row) for row in rows])
            data = torch.utils.data.DataLoader(torch.randn(24, 16), 8, num_workers=1, collate_fn=collate)
            for epoch in range(8):
                for x in data:
                    loss = train_step()
            print(loss)
            """)
        self.record_unharmed("--skip=4")
        self.assertEqual([path.name for path in self.recording.iterdir()], ["trace.pt.trace.json"])
        json.loads((self.recording / "trace.pt.trace.json").read_text())

    def test_an_optimizer_that_steps_inside_the_backward_pass(self):
        self.write(TORCH, """
            model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 1))
            optimizers = {parameter: torch.optim.SGD([parameter], 0.1) for parameter in model.parameters()}
            for parameter in model.parameters():
                parameter.register_post_accumulate_grad_hook(lambda each: optimizers[each].step())
            for step in range(40):
                model(torch.ones(4)).backward()
            print(model[0].bias.sum().item())
            """)
        self.record_unharmed()
        self.assertEqual(self.runs_per_step("Optimizer.step#SGD.step"), 4)

    def test_fx_traces_an_observed_model_as_it_would_have(self):
        self.write(TORCH, """
            head = nn.Linear(4, 4)
            head(torch.ones(4))
            print(torch.fx.symbolic_trace(nn.Sequential(head, nn.Linear(4, 1))).code)
            """)
        self.record_unharmed()

    def test_an_exception_from_a_signal_handler_reaches_the_program(self):
        self.write(TRAINING, """
            import signal
            def time_is_up(number, frame):
                raise TimeoutError
            signal.signal(signal.SIGALRM, time_is_up)
            torch.profiler.profile.export_chrome_trace = lambda *args: signal.raise_signal(signal.SIGALRM)
            try:
                for step in range(40):
                    train_step()
            except TimeoutError:
                print("interrupted")
            """)
        done = self.record()
        self.assertEqual(done.stdout, "interrupted\n")
        self.assertIn("the program was interrupted by TimeoutError", done.stderr)

    def test_cprofile_keeps_its_counts(self):
        for before in (0, 7):
            self.recording = self.folder / f"recording_{before}"
            self.write(TRAINING, f"""
                import cProfile, pstats
                for step in range({before}):
                    train_step()
                with cProfile.Profile() as profile:
                    for step in range(40):
                        train_step()
                print(pstats.Stats(profile).get_stats_profile().func_profiles["train_step"].ncalls)
                """)
            self.assertIn("a profiler of its own", self.record_unharmed("--skip=5"))

    def test_no_module_is_imported_that_a_file_of_the_users_could_stand_for(self):
        for framework in ("torch", "jax"):
            self.write(f"""
                import sys, {framework}
                print(sorted(name for name in sys.modules if "opscope" not in name and name != "sitecustomize"))
                """)
            self.record_unharmed()

    def test_nothing_of_the_recorder_runs_afterwards(self):
        self.write(TRAINING, """
            for step in range(60):
                train_step()
            called = []
            sys.setprofile(lambda frame, event, argument: event == "call" and called.append(frame.f_code))
            train_step()
            sys.setprofile(None)
            print([code.co_name for code in called if "recorder" in code.co_filename])
            """)
        self.assertEqual(self.record().stdout, "['_opscope_call']\n")


if __name__ == "__main__":
    unittest.main()
