#include "support/expect.h"
#include "support/fixtures.h"

#include "profile/flow_index.h"
#include "readers/folders/folder_tree.h"
#include "readers/recordings.h"
#include "selection/details.h"
#include "timeline/counter_plot.h"

#include <QDir>
#include <QTemporaryDir>

using namespace opscope;
using namespace opscope::test;

namespace {

/// `from>to` by slice name, once each.
QStringList arrowsOf(const IndexPtr& index, FlowKind kind)
{
    QStringList arrows;
    for (const Flow& flow : flowsOf(*index).all()) {
        if (flow.kind == kind)
            arrows += QString::fromStdString(index->profile().name(flow.from) + ">" + index->profile().name(flow.to));
    }
    arrows.removeDuplicates();
    return arrows;
}

QList<std::int64_t> stepsOf(const IndexPtr& index)
{
    QList<std::int64_t> numbers;
    for (const Step& step : index->profile().steps)
        numbers += step.number;
    return numbers;
}

} // namespace

/// Paths, stacks, steps and arrows, which no outside tool can confirm, for each trace format.
class TracesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void pyTorchChargesKernelsAndGradientsToTheirCode()
    {
        const auto index = openBytes(trace({
            completeEvent("user_annotation", "ProfilerStep#7", 0, 1000),
            completeEvent("python_function", "train.py(3): step", 1, 900),
            completeEvent("python_function", "nn.Module: Linear_0", 5, 100),
            completeEvent("python_function", "<built-in method mm of type object at 0x7f12>", 6, 50),
            completeEvent("cpu_op", "aten::mm", 10, 20, R"("Sequence number":4,"Input Dims":[[2,3],[]])"),
            completeEvent("cuda_runtime", "cudaLaunchKernel", 12, 5, R"("correlation":9)"),
            completeEvent("kernel", "gemm", 2000, 300, R"("correlation":9,"device":1)", 7),
            completeEvent("cpu_op", "autograd::engine::evaluate_function: MmBackward0", 500, 40,
                          R"("Sequence number":4,"Fwd thread id":1)", 2),
        }));
        QCOMPARE(outline(ask(index, "scope -hide_name_regexes Prof.*")),
                 "Linear_0=320; >Linear_0/aten::mm=320; >>Linear_0/aten::mm/cudaLaunchKernel=5; backward=40; "
                 ">backward/Linear_0=40; "
                 ">>backward/Linear_0/autograd::engine::evaluate_function: MmBackward0=40");
        // The frames own the time that the step's marker spends in them outside any op.
        QCOMPARE(outline(ask(index, "code -step 7 -start_name_regexes train.*")),
                 "train.py:3:step=1200; ><built-in method mm of type object>=350; train.py:3:step (gradient)=40; "
                 "><built-in method mm of type object> (gradient)=40");
        QCOMPARE(outline(ask(index, "code -fold_library -start_name_regexes train.*")),
                 "train.py:3:step=1200; train.py:3:step (gradient)=40");
        QCOMPARE(arrowsOf(index, FlowKind::Launch), QStringList{"cudaLaunchKernel>gemm"});
        QCOMPARE(arrowsOf(index, FlowKind::Backward),
                 QStringList{"aten::mm>autograd::engine::evaluate_function: MmBackward0"});
        QCOMPARE(outline(ask(index, "op -show_name_regexes aten::mm -group_by device")),
                 "aten::mm=315; >cpu=15; >gpu:1=300");
        QCOMPARE(outline(ask(index, "op -show_name_regexes aten::mm -group_by kernel")),
                 "aten::mm=315; >(on the host)=15; >gemm=300");
        QCOMPARE(outline(ask(index, "op -show_name_regexes aten::mm -group_by shape")), "aten::mm=315; >2x3, -=315");
    }

    void oldPyTorchSpellingsMeanTheSame()
    {
        const auto index = openBytes(
            trace({completeEvent("Operator", "aten::mm", 10, 20, R"x("Call stack":"a.py(2): inner;b.py(1): outer")x"),
                   completeEvent("Runtime", "cudaLaunchKernel", 12, 5, R"("correlation":9,"external id":77)"),
                   completeEvent("Kernel", "gemm", 40, 300, R"("correlation":9,"external id":77)", 7)}));
        QCOMPARE(outline(ask(index, "code"), Figure::AcceleratorTime),
                 "(no stack)=0; b.py:1:outer=300; >a.py:2:inner=300");
    }

    void aKernelWithoutALaunchIsReported()
    {
        const auto index = openBytes(trace({completeEvent("kernel", "stray", 40, 30, R"("correlation":1)")}));
        QCOMPARE(outline(ask(index, "scope")), "(unattributed)=30; >(unattributed)/stray=30");
        EXPECT_HAS(notesOf(index), "30us of accelerator time");
    }

    void aStepHoldsItsOpsAfterAnyNumberOfInnerSteps()
    {
        std::vector<std::string> events{completeEvent("user_annotation", "ProfilerStep#0", 0, 1000),
                                        completeEvent("cpu_op", "late", 900, 5)};
        for (int step = 1; step <= 20; ++step)
            events.push_back(
                completeEvent("user_annotation", "ProfilerStep#" + std::to_string(step), step * 10, 5, "", 2));
        QCOMPARE(outline(ask(openBytes(trace(events)), "op -step 0 -show_name_regexes late")), "late=5");
    }

    void memoryFindsItsOpUnderThousandsOfEndedOnes()
    {
        constexpr int kDepth = 6000;
        std::vector<std::string> events{
            completeEvent("cpu_op", "outer", 0, 50'000),
            R"({"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":40000,"args":{"Bytes":8}})"};
        for (int i = 1; i < kDepth; ++i)
            events.push_back(completeEvent("cpu_op", "inner", i, 2 * (kDepth - i)));
        QCOMPARE(outline(ask(openBytes(trace(events)), "op"), Figure::RequestedBytes), "inner=0; outer=8");
    }

    void anOnlyChildOfTheSameNameIsNoCallOfItsOwn()
    {
        const auto callsOf = [](const std::vector<std::string>& events) {
            return outline(ask(openBytes(trace(events)), "op"), Figure::Runs);
        };
        QCOMPARE(callsOf({completeEvent("cpu_op", "a", 0, 9), completeEvent("cpu_op", "a", 1, 2)}), "a=1");
        QCOMPARE(callsOf({completeEvent("cpu_op", "a", 0, 9), completeEvent("cpu_op", "a", 1, 2),
                          completeEvent("cpu_op", "a", 4, 2)}),
                 "a=3");
    }

    void recordedPyTorch()
    {
        const auto index = open("traces/torch_transformer.pt.trace.json");
        QCOMPARE(stepsOf(index), (QList<std::int64_t>{3, 4, 5}));
        const Report scopes = ask(index, "scope -max_depth all");
        QVERIFY(scopes.total(rowNamed(scopes, "forward/Transformer_0/Sequential_0/Block_1/FeedForward_1")).ran());
        QVERIFY(
            scopes.total(rowNamed(scopes, "backward/forward/Transformer_0/Sequential_0/Block_1/FeedForward_1")).ran());
        QVERIFY(arrowsOf(index, FlowKind::Backward)
                    .contains("aten::addmm>autograd::engine::evaluate_function: AddmmBackward0"));
        const Report sum = ask(index, "op");
        const Report mean = ask(index, "op -step -1");
        QCOMPARE(mean.value(mean.total(Report::root()), Figure::Time) * 3,
                 sum.value(sum.total(Report::root()), Figure::Time));
    }

    void memoryKnowsWhoHoldsIt()
    {
        const auto memory = [](int time, int bytes, int address) {
            return QString(
                       R"({"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":%1,"args":{"Bytes":%2,"Addr":%3,"Device Type":0}})")
                .arg(time)
                .arg(bytes)
                .arg(address)
                .toStdString();
        };
        const auto index = openBytes(trace({completeEvent("cpu_op", "a", 0, 10), completeEvent("cpu_op", "b", 20, 10),
                                            memory(1, 100, 1), memory(21, 500, 2), memory(25, -100, 1)}));
        const Profile& profile = index->profile();
        const auto holders = [&](Ticks micros) {
            QStringList list;
            for (const LiveBlock& block : liveAt(profile, profile.counters->front(), micros * 1000))
                list += QString::fromStdString(profile.name(block.op)) + QString::number(block.bytes);
            return list.join(' ');
        };
        QCOMPARE(holders(22), "b500 a100");
        QCOMPARE(holders(26), "b500");
        QCOMPARE(CounterPlot(profile.counters->front(), 0, profile.end).peak().value, 600);
        QCOMPARE(outline(ask(index, "op"), Figure::RequestedBytes), "a=100; b=500");
    }

    void jaxHasSourceLinesAndGradients()
    {
        const auto index = open("traces/jax_mlp.xplane.pb");
        QCOMPARE(stepsOf(index), (QList<std::int64_t>{0, 1, 2}));
        EXPECT_HAS(outline(ask(index, "scope -max_depth all")), ">jit(train_step)/jvp(encoder)/layer1/dot_general=");
        EXPECT_HAS(outline(ask(index, "code -max_depth all")),
                   QRegularExpression(R"(>record_jax\.py:\d+:\w+ \(gradient\)=)"));
        // All its links are the thread pool's bookkeeping.
        QCOMPARE(arrowsOf(index, FlowKind::Other), QStringList());
        QCOMPARE(stepsOf(open("traces/jax_mlp.trace.json")), stepsOf(index));
    }

    void tensorFlow2HasFramesAndDatasets()
    {
        const auto index = open("traces/tf2_cnn.xplane.pb");
        QCOMPARE(stepsOf(index), (QList<std::int64_t>{0, 1, 2}));
        EXPECT_HAS(arrowsOf(index, FlowKind::Other).join('\n'), ">ExecutorState::Process");
        EXPECT_HAS(outline(ask(index, "scope -max_depth 3")), ">Iterator/");
        EXPECT_HAS(outline(ask(index, "scope -max_depth 2")), "gradient_tape=");
        const Report code =
            ask(index, "code -max_depth 2 -account_type_regexes .*Conv.* -hide_name_regexes '\\(no stack\\)'");
        QCOMPARE(code.shownShare(), 1.0);
    }

    void xSpaceAcceleratorsCountOnlyRealWork()
    {
        const auto index = openBytes(trace({
            named("process_name", 1, 0, "/host:CPU"),
            named("process_name", 2, 0, "/device:GPU:0"),
            named("process_name", 3, 0, "/device:TPU:0"),
            named("thread_name", 2, 1, "Stream #7"),
            named("thread_name", 2, 2, "TensorFlow Ops"),
            named("thread_name", 3, 1, "XLA Ops"),
            named("thread_name", 3, 2, "XLA Modules"),
            completeEvent("", "train", 0, 50, R"("step_num":"4")"),
            completeEvent("", "dense/MatMul:MatMul", 1, 10),
            completeEvent("", "cuLaunchKernel", 2, 1, R"("correlation_id":"5")"),
            onProcess("2",
                      completeEvent("", "sgemm", 100, 30, R"("correlation_id":"5","tf_op":"dense/MatMul:MatMul")")),
            onProcess("2", completeEvent("", "dense/MatMul:MatMul", 100, 30, "", 2)),
            onProcess("3", completeEvent("", "jit_f(12)", 10, 30, "", 2)),
            onProcess(
                "3",
                completeEvent("", "copy-done.4", 11, 20,
                              R"("device_offset_ps":"0","device_duration_ps":"2000000","source_stack":"/a/m.py:9:1")")),
        }));
        QCOMPARE(outline(ask(index, "scope -step 4"), Figure::AcceleratorTime),
                 "dense=30; >dense/MatMul=30; jit_f=2; >jit_f/copy-done.4=2");
        QCOMPARE(outline(ask(index, "op"), Figure::Runs), "MatMul=1; copy-done=1");
        QCOMPARE(outline(ask(index, "code")), "(no stack)=40; m.py:9=2");
        QCOMPARE(arrowsOf(index, FlowKind::Launch), QStringList{"cuLaunchKernel>sgemm"});
    }

    void xSpaceErrorsArePassedOn()
    {
        EXPECT_HAS(notesOf(openBytes(contentOf(fixture("traces/tf2_cnn.xplane.pb")) + "\x12\x08no CUPTI")),
                   "reported an error: no CUPTI");
    }

    void tf1TimelineHasEdges()
    {
        const auto index = open("traces/tf1_cnn.timeline.json");
        EXPECT_HAS(arrowsOf(index, FlowKind::Tensor).join('\n'), QRegularExpression(R"(Relu>\S*MaxPool)"));
        EXPECT_HAS(outline(ask(index, "graph")), ">>>");
        EXPECT_HAS(outline(ask(index, "scope")), ">gradients/");
        QVERIFY(stepsOf(index).isEmpty());
        QVERIFY(index->profile().stacks.empty());
    }

    void onnxHasStepsAndProviders()
    {
        const auto index = open("traces/onnxruntime_cnn.json");
        QCOMPARE(stepsOf(index), (QList<std::int64_t>{0, 1, 2}));
        QCOMPARE(outline(ask(index, "op -account_type_regexes CPUExecutionProvider")), outline(ask(index, "op")));
        QVERIFY(!outline(ask(index, "scope")).contains("_kernel_time"));
        QVERIFY(flowsOf(*index).all().empty());
    }

    void anyChromeTraceNestsAndFlows()
    {
        const auto index = openBytes(trace(
            {completeEvent("x", "outer", 0, 10, R"("why":"<b>","n":[1,2])"), completeEvent("x", "inner", 2, 3),
             completeEvent("x", "other", 20, 1, "", 2), R"({"ph":"s","cat":"c","id":"0x1","pid":1,"tid":1,"ts":3})",
             R"({"ph":"f","cat":"c","id":1,"pid":1,"tid":2,"ts":15})",
             R"({"ph":"b","cat":"c","id":2,"name":"async","pid":1,"ts":0})",
             R"({"ph":"e","cat":"c","id":2,"pid":1,"ts":9})",
             R"({"ph":"C","name":"queue","pid":1,"ts":1,"args":{"depth":2.5}})"}));
        QCOMPARE(outline(ask(index, "scope")), "other=1; outer=10; >outer/inner=3");
        QCOMPARE(arrowsOf(index, FlowKind::Other), QStringList{"inner>other"});
        QCOMPARE(index->profile().slices.size(), 4U);
        QCOMPARE(index->profile().counters->front().samples.front().value, 2.5);
        QVERIFY((argumentsOf(index->profile(), SliceId(0)) ==
                 std::vector<std::pair<std::string, std::string>>{{"why", "<b>"}, {"n", "[1, 2]"}}));
    }

    void neighboursThatOverlapALittleDoNotNest()
    {
        for (const char* category : {"x", "cpu_op"}) {
            const auto index =
                openBytes(trace({completeEvent(category, "a", 0, 101), completeEvent(category, "b", 100, 101),
                                 completeEvent(category, "late", 190, 12), completeEvent(category, "c", 300, 5)}));
            QCOMPARE(outline(ask(index, "scope")), "a=100; b=102; >b/late=12; c=5");
        }
    }

    void aCategoryCalledKernelDoesNotMakeATracePyTorchs()
    {
        QCOMPARE(outline(ask(openBytes(trace(
                                 {completeEvent("app", "compute", 0, 90), completeEvent("kernel", "syscall", 100, 1)})),
                             "op"),
                         Figure::CpuTime),
                 "compute=90; syscall=1");
        QCOMPARE(outline(ask(openBytes(trace({completeEvent("kernel", "gemm", 0, 7)})), "op"), Figure::AcceleratorTime),
                 "gemm=7");
    }

    void ranksShareOneClock()
    {
        const auto rank = [](int number, const char* base, double length) {
            return trace({completeEvent("cpu_op", "a", 5, length)},
                         QString(R"("distributedInfo":{"rank":%1},"baseTimeNanoseconds":%2,)")
                             .arg(number)
                             .arg(base)
                             .toStdString());
        };
        const auto index =
            openFiles({{"x.json", rank(1, "1700000000000002000", 3)}, {"y.json", rank(0, "1700000000000000000", 7)}});
        QCOMPARE(outline(ask(index, "op -account_type_regexes rank1/.*")), "a=3");
        QCOMPARE(outline(ask(index, "op -time_range 0:2")), "a=2");
    }

    void filesThatAnEarlierReleaseWroteOpenWhole()
    {
        const auto timeline = open("stored/timeline_v1.json");
        QCOMPARE(timeline->profile().notes.texts().size(), 1U);
        QCOMPARE(outline(ask(timeline, "code -step 1 -start_name_regexes m.py.*")),
                 "m.py:3:f=50.5; m.py:3:f (gradient)=9");
        QCOMPARE(outline(ask(timeline, "op -min_bytes 1"), Figure::RequestedBytes), "cudaMemcpy=8");
        QCOMPARE(flowsOf(*timeline).all().size(), 2U);
        const auto saved = open("stored/saved_v1.tfprof");
        QCOMPARE(notesOf(saved), "");
        QCOMPARE(outline(ask(saved, "op -min_micros 1")), "Conv2D=6; Mul=200; VariableV2=1");
        QCOMPARE(outline(ask(saved, "code -account_type_regexes _trainable_variables"), Figure::Parameters),
                 "f.py:3:f:f=12; >m.py:0:g=12");
    }

    void filesOfTheSecondReleaseOpenWhole()
    {
        const auto timeline = open("stored/timeline_v1_r2.json");
        QCOMPARE(timeline->profile().notes.texts().size(), 1U);
        QCOMPARE(timeline->profile().steps.size(), 3U);
        QCOMPARE(table(timeline, "kernels", "short_name class accelerator_micros launch_delay_micros occupancy grid"),
                 (Lines{"ampere_sgemm_128x64_nn | matmul | 600 | 10 | 0.25 | 216x1x1",
                        "CUDA graph 3 | other | 300 | 10 | - | -",
                        "elementwise_kernel<relu> | elementwise | 150 | 120 | 0.25 | 216x1x1",
                        "Memcpy DtoH (Device -> Pageable) | copy | 90 | 0 | - | -",
                        "Memset (Device) | copy | 15 | 10 | - | -"}));
        const auto saved = open("stored/saved_v1_r2.tfprof");
        QCOMPARE(outline(ask(saved, "op -min_micros 1")), "A=41; B=2; C=12; D=14; Split=14");
        QCOMPARE(outline(ask(saved, "op -min_params 1"), Figure::Parameters), "VariableV2=6");
    }

    void filesOfTheThirdReleaseOpenWhole()
    {
        const auto timeline = open("stored/timeline_v1_r3.json");
        QCOMPARE(timeline->profile().notes.texts().size(), 1U);
        QVERIFY(timeline->profile().hasAutogradThreads);
        QCOMPARE(table(timeline, "ranks -step -1", "compute_micros communication_micros"),
                 (Lines{"600 | 300", "600 | 300"}));
        QCOMPARE(table(open("stored/job_v1_r3.digest"),
                       "kernels -step -1 -show_name_regexes Memcpy.* -select copied_bytes", "copied_bytes"),
                 Lines{"8192"});
    }

    void foldersAreSortedIntoRecordings()
    {
        const QTemporaryDir folder;
        const auto put = [&](const QString& name, const std::string& content) {
            QDir().mkpath(folder.filePath(name).section('/', 0, -2));
            writeTo(folder.filePath(name), content);
        };
        for (const char* name :
             {"job/rank0.json", "job/rank1.json", "runs/a.json", "runs/b.json", "tb/plugins/profile/1/h.trace.json.gz"})
            put(name, trace({completeEvent("cpu_op", "a", 5, 1)}));
        put("job/labels.json", "[1, 2]");
        put("tb/plugins/profile/1/h.xplane.pb", contentOf(fixture("traces/tf2_cnn.xplane.pb")));
        Progress progress;
        QStringList titles;
        FolderTree tree(progress);
        for (const Recording& recording : findRecordings(folder.path().toStdString(), tree))
            titles += QString::fromStdString(recording.title);
        QCOMPARE(titles, (QStringList{"job/rank0.json and 1 more", "runs/a.json", "runs/b.json",
                                      "tb/plugins/profile/1/h.xplane.pb"}));
    }
};

QTEST_GUILESS_MAIN(TracesTest)
#include "traces_test.moc"
