"""Reducing a job with the Python module, on threads and on a real local Dask cluster."""
import pathlib
import tempfile
import unittest
import warnings

import distributed

import opscope

TRACES = sorted((pathlib.Path(__file__).parents[1] / "data/planted/straggler").iterdir())


class ReduceTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.broken = self.folder / "rank2.json"
        self.broken.write_text("not a trace")

    def test_a_cluster_gives_the_same_rows_and_survives_a_bad_file(self):
        local = opscope.reduce(TRACES)
        self.assertEqual([row["name"] for row in local.ranks()], ["rank1", "rank0"])
        self.assertEqual(local.failures, {})

        settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0",
                    "scheduler_port": 0, "local_directory": str(self.folder)}
        with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                spread = opscope.reduce([TRACES[1], self.broken, TRACES[0]], client.get_executor())
        self.assertTrue(any("rank2.json was left out" in str(warning.message) for warning in caught))
        self.assertIn("not a profile", spread.failures[str(self.broken)])
        self.assertEqual(spread.ranks(step=-1), local.ranks(step=-1))
        self.assertEqual(spread.collectives(), local.collectives())

        spread.save(self.folder / "job.digest")
        self.assertEqual(opscope.reduce([self.folder / "job.digest"]).ranks(), local.ranks())

    def test_a_job_of_only_bad_files_is_an_error(self):
        with self.assertWarns(UserWarning), self.assertRaisesRegex(opscope.Error, "rank2.json"):
            opscope.reduce([self.broken])


if __name__ == "__main__":
    unittest.main()
