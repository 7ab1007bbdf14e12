"""The Python module, against the real program and without TensorFlow."""
import ast
import gzip
import html
import os
import pathlib
import tempfile
import unittest
import unittest.mock
import types

import opscope
import pandas

DATA = pathlib.Path(__file__).parents[1] / "data"
MLP = DATA / "recorded/mlp"
GRAPH, RUN, LOG = (MLP / name for name in ("graph.pbtxt.gz", "run_meta_0.gz", "tfprof_log.gz"))


def message(path):
    return types.SimpleNamespace(SerializeToString=lambda: gzip.decompress(path.read_bytes()))


class StandInGraph:
    """Has the members of tf.Graph that the module uses, and says that one line made the op `x`."""

    def as_graph_def(self, add_shapes):
        return b"\x0a\x06\x0a\x01x\x12\x01A"

    def get_collection(self, name):
        return [types.SimpleNamespace(op=types.SimpleNamespace(name="x"))]

    def get_operations(self):
        return [types.SimpleNamespace(name="x", traceback=[("train.py", 300, "build", "x = a()")])]


class ModuleTest(unittest.TestCase):
    def test_paths_and_messages_give_the_same_tree(self):
        options = {"order_by": "micros", "max_depth": 1, "select": ["micros"], "account_displayed_op_only": False}
        root = opscope.profile(GRAPH, RUN, cmd="op", options=options)
        self.assertEqual([(row.name, row.exec_micros) for row in root.children],
                         [("MatMul", 1727), ("SparseSoftmaxCrossEntropyWithLogits", 98)])
        self.assertEqual(opscope.profile(message(GRAPH), [message(RUN)], cmd="op", options=options), root)

    def test_sql_gives_rows_for_pandas(self):
        query = """-- A comment.
            select op, sum(self_dur) as nanos, median(dur) as usual, null as none from slice group by op"""
        frame = pandas.DataFrame(opscope.sql([GRAPH, RUN], query)).set_index("op")
        self.assertEqual(frame.loc["MatMul", "nanos"], 1727000)
        self.assertEqual([str(kind) for kind in frame.dtypes], ["int64", "float64", "object"])
        with self.assertRaisesRegex(opscope.Error, "no such column: nmae") as refusal:
            opscope.sql([GRAPH, RUN], "select nmae from slice")
        self.assertEqual(refusal.exception.status, 2)

    def test_totals_nest(self):
        root = opscope.profile(GRAPH, RUN, LOG, options={"max_depth": 100})
        self.assertGreater(len(list(root.walk())), 20)
        for node in root.walk():
            self.assertEqual(node.total_exec_micros, node.exec_micros + sum(c.total_exec_micros for c in node.children))

    def test_a_live_graph_gives_its_own_stacks(self):
        with self.assertWarnsRegex(UserWarning, "no timings"):
            root = opscope.profile(StandInGraph(), options={"account_type_regexes": ["_trainable_variables"]})
        self.assertEqual([row.name for row in root.children], ["train.py:300:build:x = a()"])

    def test_a_saved_file_gives_the_same_report(self):
        with tempfile.TemporaryDirectory() as folder:
            opscope.save(f"{folder}/a, b.tfprof", GRAPH, RUN, LOG)
            self.assertEqual(opscope.profile(f"{folder}/a, b.tfprof"), opscope.profile(GRAPH, RUN, LOG))

    def test_every_view_gives_rows_that_pandas_takes(self):
        for view in ("code", "op", "scope", "graph", "memory", "collectives", "ranks"):
            frame = pandas.DataFrame(opscope.rows(DATA / ("planted/straggler" if view in ("collectives", "ranks")
                                                          else "planted/healthy.json.gz"), view))
            self.assertGreater(len(frame), 0, view)
            self.assertNotIn("_TFProfRoot", set(frame["name"]))
        with self.assertWarnsRegex(UserWarning, "CUDA graphs"):
            kernels = pandas.DataFrame(opscope.rows(DATA / "databases/nsight.sqlite.gz", "kernels", step=-1))
        self.assertEqual(kernels["exec_micros"].sum(), 385)
        self.assertRaises(ValueError, opscope.rows, GRAPH, "shell")

    def test_a_comparison_is_advised_and_shown_in_a_notebook(self):
        slow, healthy = DATA / "planted/python_loop.json.gz", DATA / "planted/healthy.json.gz"
        self.assertGreater(opscope.advise(slow, baseline=healthy)["delta_wall_micros"], 0)
        report = opscope.report(slow, baseline=healthy)
        self.assertIn("Wall time went from", report.html)
        self.assertEqual(html.unescape(report._repr_html_().split('"')[1]), report.html)

    def test_a_report_warns_as_advice_does(self):
        for ask in (opscope.advise, opscope.report):
            with self.assertWarnsRegex(UserWarning, "CUDA graphs"):
                ask(DATA / "databases/nsight.sqlite.gz")

    def test_it_has_the_syntax_of_python_3_7(self):
        ast.parse(pathlib.Path(opscope.__file__).read_text(), feature_version=(3, 7))

    def test_refusals_raise(self):
        with self.assertRaisesRegex(opscope.Error, "missing \\)") as caught:
            opscope.profile(GRAPH, RUN, options={"show_name_regexes": ["("]})
        self.assertEqual(caught.exception.status, 2)

    def test_show_starts_the_window_and_not_the_prompt(self):
        headless = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "QT_QPA_PLATFORM": ""}
        with unittest.mock.patch.dict(os.environ, headless), self.assertRaisesRegex(opscope.Error, "no display"):
            opscope.show(GRAPH, RUN)


unittest.main()
