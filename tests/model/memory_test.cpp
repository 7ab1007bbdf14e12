#include "fuzz/targets.h"
#include "memory/memory_chart.h"
#include "memory/pool.h"
#include "query/figures/live_memory.h"
#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_snapshot.h"

#include <QTemporaryDir>

#include <fmt/format.h>

#include <numeric>
#include <random>

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr std::int64_t kMb = 1'000'000;

/// Writes a simulated PyTorch trace with memory events. Each call takes 10us.
class Heap {
public:
    explicit Heap(std::int64_t bytesBefore = 0, std::int64_t reservedBytes = 0)
        : m_total(bytesBefore), m_reserved(reservedBytes)
    {
    }

    /// Returns the address.
    int take(const std::string& function, std::int64_t bytes, const std::string& op = "aten::empty")
    {
        m_events.push_back(pythonFrame("m.py(1): " + function, m_now, 10));
        m_events.push_back(op.starts_with("Optimizer") ? completeEvent("user_annotation", op, m_now + 1, 8)
                                                       : hostOp(op, m_now + 1, 8));
        change(++m_lastAddress, bytes);
        return m_lastAddress;
    }

    void change(int address, std::int64_t bytes)
    {
        m_events.push_back(
            fmt::format(R"({{"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":{},"args":{{"Device Type":0,"Addr":{},)"
                        R"("Bytes":{},"Total Allocated":{},"Total Reserved":{}}}}})",
                        m_now + 5, address, bytes, m_total += bytes, m_reserved));
        m_now += 10;
    }

    void endStep()
    {
        m_now = 1000.0 * ++m_step;
        m_events.push_back(stepMarker(m_step, m_now - 1000, 1000));
    }

    std::string text() const { return trace(m_events); }
    IndexPtr open() const { return openBytes(text()); }

private:
    std::vector<std::string> m_events;
    std::int64_t m_total;
    std::int64_t m_reserved;
    double m_now = 0;
    int m_step = 0;
    int m_lastAddress = 100;
};

Heap keepingInEachStep(std::int64_t bytes, int stepCount = 5)
{
    Heap heap(50 * kMb);
    for (int step = 0; step < stepCount; ++step) {
        const int scratch = heap.take("forward", 7 * kMb);
        heap.take("remember", bytes, "aten::clone");
        heap.change(scratch, -7 * kMb);
        heap.endStep();
    }
    return heap;
}

QStringList memoryFindingsOf(const IndexPtr& index)
{
    QStringList kinds;
    for (const Finding& finding : summaryOf(index).plan.findings) {
        if (finding.bytesAtStake)
            kinds += QString::fromStdString(finding.kind + " " + finding.place.frame).trimmed();
    }
    return kinds;
}

double liveBytesOf(const Report& report)
{
    return report.figures.valuesOf(measureWithKey(kLiveKey))->whole[ViewTree::root()];
}

std::string withLength(std::string_view text)
{
    return "\x8c" + std::string(1, static_cast<char>(text.size())).append(text);
}

} // namespace

/// Live memory, its findings, and PyTorch's snapshots.
class MemoryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void whatIsAliveHasItsOwners()
    {
        const IndexPtr index = keepingInEachStep(kMb).open();
        const QString fields = "name total_live_bytes total_growth_bytes";
        QCOMPARE(table(index, "memory", fields),
                 (Lines{"(before the recording) | 50000000 | 0", "m.py:1:forward | 7000000 | 0",
                        "m.py:1:remember | 5000000 | 1000000"}));
        QCOMPARE(table(index, "memory -at end -memory_by op", fields),
                 (Lines{"(before the recording) | 50000000 | 0", "aten::clone | 5000000 | 1000000"}));
        QCOMPARE(factOf(index, "memory -step 2", "peak_bytes"), 59 * kMb);
        QCOMPARE(factOf(index, "memory -at 10", "allocated_bytes"), 57 * kMb);
        QCOMPARE(factOf(index, "memory", "reserved_bytes"), std::nullopt);
        QCOMPARE(table(index, "op -show_name_regexes aten::clone -select growth_bytes", "growth_bytes peak_bytes"),
                 Lines{"1000000 | 5000000"});
    }

    void rowsAndChartAddUpToTheCurve()
    {
        for (const char* name : {"planted/kept_tensors.json", "recorded/towers", "traces/tf2_cnn.xplane.pb"}) {
            const IndexPtr index = open(name);
            for (const std::string by : {"code", "scope", "op", "class"}) {
                for (const std::string at : {"peak", "end", "3ms"}) {
                    const Report report = ask(index, "memory -memory_by " + by + " -at " + at);
                    QCOMPARE(liveBytesOf(report), report.memory->pool->bytesAt(report.memory->moment));
                }
            }
            const Report report = ask(index, "memory");
            QVERIFY(liveBytesOf(report) > 0);
            for (const std::string view : {"code", "scope", "op", "op -group_by shape", "op -group_by op"})
                QCOMPARE(liveBytesOf(ask(index, view + " -select live_bytes")), liveBytesOf(report));
            double highest = 0;
            for (const MemoryChart::Column& column : MemoryChart(index->profile(), *report.memory->pool,
                                                                 report.memory->interval, MemoryBy::Code, Progress())
                                                         .columns)
                highest = std::max(highest, std::accumulate(column.bytes.begin(), column.bytes.end(), 0.0));
            QCOMPARE(highest, liveBytesOf(report));
        }
    }

    void theIndexAgreesWithAPlainScan()
    {
        Heap heap;
        std::mt19937 random(1);
        std::vector<int> alive;
        for (int event = 0; event < 6000; ++event) {
            if (alive.empty() || random() % 5 < 3) {
                alive.push_back(heap.take("f", 8));
                continue;
            }
            std::swap(alive[random() % alive.size()], alive.back());
            heap.change(alive.back(), -8);
            alive.pop_back();
        }
        const IndexPtr index = heap.open();
        const Pool& pool = poolsOf(*index).front();
        for (Moment moment = 0; moment < pool.curve().size(); moment += 37)
            QCOMPARE(8 * std::ssize(pool.aliveAt(moment)), pool.bytesAt(moment));
    }

    void blocksAreClassedByTheirRules()
    {
        const std::string backward = "autograd::engine::evaluate_function: MmBackward0";
        Heap heap;
        const int activation = heap.take("forward", 1);
        const int gradient = heap.take("backward", 2, backward);
        heap.take("step", 4, "Optimizer.step#Adam.step");
        heap.take("log", 16);
        heap.change(heap.take("scratch", 8), -8);
        heap.change(activation, -1);
        heap.change(gradient, -2);
        QStringList rows = table(heap.open(), "memory -memory_by class", "name live_bytes");
        QCOMPARE(rows.replaceInStrings(QRegularExpression(":.*\\|"), ""),
                 (Lines{"other 16", "temporaries 8", "optimizer state 4", "gradients 2", "activations 1"}));
    }

    void thePeakSaysWhatCouldBeDropped()
    {
        Heap heap;
        const int activation = heap.take("forward", 60 * kMb);
        const int gradient = heap.take("backward", 10 * kMb, "autograd::engine::evaluate_function: MmBackward0");
        heap.take("step", 30 * kMb, "Optimizer.step#Adam.step");
        heap.change(activation, -60 * kMb);
        heap.change(gradient, -10 * kMb);
        const QString onGpu =
            QString::fromStdString(heap.text()).replace(R"("Device Type":0)", R"("Device Type":1,"Device Id":0)");
        const IndexPtr index = openBytes(R"({"deviceProperties":[{"id":0,"name":"G","totalGlobalMem":400000000}],)" +
                                         onGpu.mid(1).toStdString());
        EXPECT_HAS(QString::fromStdString(ask(index, "memory").headline),
                   "fills 25% of the device's 400.00MB, and is 60% activations, 10% gradients, 30% optimizer state");
        QCOMPARE(factOf(index, "memory", "peak_activation_bytes"), 60 * kMb);
        QCOMPARE(factOf(index, "memory", "capacity_bytes"), 400 * kMb);
    }

    void negativeResidualBytesAreExplained()
    {
        const auto change = [](double time, int bytes) {
            return fmt::format(
                R"({{"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":{},"args":{{"Addr":8,"Bytes":{}}}}})", time,
                bytes);
        };
        const IndexPtr index =
            openBytes(trace({hostOp("take", 0, 5), change(1, 64), hostOp("free", 10, 5), change(11, -64)}));
        EXPECT_HAS(QString::fromStdString(ask(index, "op -select residual_bytes").ownNotes.at(0)), "frees memory");
        QVERIFY(ask(index, "op").ownNotes.empty());
    }

    void growthIsBlamedOnTheFunctionThatKeepsIt()
    {
        QCOMPARE(memoryFindingsOf(keepingInEachStep(100'000).open()), QStringList{"memory_growth m.py:1:remember"});
        QCOMPARE(memoryFindingsOf(keepingInEachStep(99'000).open()), QStringList());
        QCOMPARE(memoryFindingsOf(keepingInEachStep(kMb, 2).open()), QStringList());
        QCOMPARE(memoryFindingsOf(open("planted/kept_tensors.json")),
                 QStringList{"memory_growth planted.py:48:remember"});
    }

    void aReserveFarAboveThePeakIsReported()
    {
        const auto reserving = [](std::int64_t bytes) {
            Heap heap(2000 * kMb, bytes);
            heap.take("f", 1);
            return memoryFindingsOf(heap.open());
        };
        QCOMPARE(reserving(3100 * kMb), QStringList{"fragmentation"});
        QCOMPARE(reserving(2900 * kMb), QStringList());
    }

    void aShortLivedTensorThatSetsThePeakIsReported()
    {
        const auto spikeOf = [](std::int64_t bytes, int eventsInBetween) {
            Heap heap(1000 * kMb);
            const int logits = heap.take("loss", bytes);
            for (int event = 0; event < 90; ++event) {
                if (event == eventsInBetween)
                    heap.change(logits, -bytes);
                heap.take("f", 1);
            }
            return memoryFindingsOf(heap.open());
        };
        QCOMPARE(spikeOf(200 * kMb, 1), QStringList{"memory_spike m.py:1:loss"});
        QCOMPARE(spikeOf(160 * kMb, 1), QStringList());
        QCOMPARE(spikeOf(200 * kMb, 10), QStringList());
    }

    void peaksAreComparedAndGated()
    {
        QCOMPARE(table(keepingInEachStep(2 * kMb).open(), "memory -order_by delta -max_depth 2",
                       "name live_bytes baseline_live_bytes", keepingInEachStep(kMb).open())
                     .first(),
                 "m.py:1:remember | 10000000 | 5000000");
        const QTemporaryDir folder;
        writeTo(folder.filePath("less"), keepingInEachStep(kMb).text());
        writeTo(folder.filePath("more"), keepingInEachStep(2 * kMb).text());
        writeTo(folder.filePath("none"), trace({hostOp("a", 0, 1)}));
        writeTo(folder.filePath("slow"), trace({hostOp("a", 0, 2)}));
        const auto gate = [&](const char* words) {
            return runShell(QString("$OPSCOPE op %1").arg(words), folder.path()).status;
        };
        QCOMPARE(gate("more --baseline=less -fail_on peak_bytes --fail_above=8%"), 3);
        QCOMPARE(gate("more --baseline=less -fail_on peak_bytes --fail_above=9%"), 0);
        QCOMPARE(gate("more --baseline=less --fail_above=1%"), 0);
        QCOMPARE(gate("more --baseline=none -fail_on peak_bytes --fail_above=9%"), 1);
        QCOMPARE(gate("slow --baseline=none -fail_on wall_micros --fail_above=9%"), 3);
        QCOMPARE(gate("more --baseline=less -fail_on bytes --fail_above=9%"), 2);
    }

    void aSnapshotIsReplayedFromItsFinalBlocks()
    {
        for (const bool hasTimes : {true, false}) {
            const IndexPtr index = openBytes(fragmentedSnapshot(hasTimes));
            QCOMPARE(table(index, "memory", "name total_live_bytes"),
                     (Lines{"train.py:20:step | 600000000", ">model.py:7:forward | 600000000",
                            "(before the recording) | 100000000"}));
            QCOMPARE(table(index, "memory -at end -memory_by op", "name live_bytes").first(), "aten::add | 300000000");
            QCOMPARE(factOf(index, "memory", "reserved_bytes"), 1000 * kMb);
            QCOMPARE(notesOf(index).contains("no times"), !hasTimes);
        }
    }

    void aFailedRequestStandsBesideWhatWasFree()
    {
        const IndexPtr index = openBytes(fragmentedSnapshot());
        QCOMPARE(factOf(index, "memory", "oom_requested_bytes"), 400 * kMb);
        QCOMPARE(factOf(index, "memory", "oom_device_free_bytes"), 5 * kMb);
        QCOMPARE(factOf(index, "memory", "oom_reserved_free_bytes"), 600 * kMb);
        QCOMPARE(factOf(index, "memory", "oom_largest_free_block_bytes"), 300'000'256);
        QCOMPARE(memoryFindingsOf(index), QStringList{"out_of_memory train.py:30:loss"});
        EXPECT_HAS(QString::fromStdString(summaryOf(index).plan.findings[0].advice), "expandable_segments");
    }

    void aSnapshotWithoutHistoryHasItsBlocks()
    {
        const QString blocks =
            "[{'size': 512, 'state': 'active_allocated'}, {'size': 1024, 'state': 'active_allocated', 'history': ["
            "{'real_size': 1000, 'frames': [{'filename': 'a.py', 'line': 2, 'name': 'f'}]}]}]";
        const IndexPtr index =
            openBytes(pickled("[{'device': 3, 'address': 4096, 'total_size': 2048, 'blocks': " + blocks + "}]"));
        QCOMPARE(table(index, "memory -pool gpu:3", "name live_bytes"),
                 (Lines{"a.py:2:f | 1000", "(before the recording) | 512"}));
        EXPECT_HAS(notesOf(index), "no history");
        QVERIFY_THROWS_EXCEPTION(UsageError, ask(index, "memory -pool gpu:0"));
    }

    void whatPythonPickledIsRead()
    {
        QCOMPARE(table(open("odd/one_block.pickle"), "memory", "name live_bytes"), Lines{"a.py:3:f | 100"});
    }

    void aPickleIsReadAsDataOnly()
    {
        const std::string opening = "\x80\x04";
        EXPECT_HAS(refusalOf(opening + withLength("collections") + withLength("OrderedDict") + "\x93)R."),
                   "names the class or function collections.OrderedDict");
        EXPECT_HAS(refusalOf(opening + "cmath\nsqrt\n."), "math.sqrt");
        EXPECT_HAS(refusalOf("ccollections\nOrderedDict\np0\n(tRp1\n."), "collections.OrderedDict");
        EXPECT_HAS(refusalOf("(dp0\n."), "protocol 0");
        EXPECT_HAS(refusalOf(opening + "))R."), "builds no plain data");
        EXPECT_HAS(refusalOf(opening + std::string(300, '(')), "limit");
        EXPECT_HAS(refusalOf(opening + ")" + std::string(100'000, '\x85') + "."), "no segments");
        EXPECT_HAS(refusalOf(fragmentedSnapshot().substr(0, 300)), "cut short");
        EXPECT_HAS(refusalOf(pickled("{'segments': [{'total_size': -1}]}")), "total_size is -1");

        // One segment with 5000 references to one block is referred to 5000 times.
        const std::string blocks =
            "](}" + std::string("q\x02") + QByteArray("h\x02").repeated(5000).toStdString() + "e";
        const std::string segment =
            "}q\x01(" + withLength("total_size") + "K\x01" + withLength("blocks") + blocks + "u";
        EXPECT_HAS(refusalOf(opening + "](" + segment + QByteArray("h\x01").repeated(5000).toStdString() + "e."),
                   "shared references");
    }

    void noChangedByteOfASnapshotDoesHarm()
    {
        const std::string snapshot = fragmentedSnapshot();
        const auto target = std::ranges::find(fuzz::targets(), std::string_view("snapshot"), &fuzz::Target::name);
        QVERIFY(target != fuzz::targets().end());
        for (std::size_t at = 0; at < snapshot.size(); ++at) {
            std::string changed = snapshot;
            changed[at] = static_cast<char>(changed[at] ^ (1 << (at % 8)));
            target->run(changed);
        }
    }
};

QTEST_GUILESS_MAIN(MemoryTest)
#include "memory_test.moc"
