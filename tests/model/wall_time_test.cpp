#include "support/expect.h"
#include "support/fixtures.h"

using namespace opscope;
using namespace opscope::test;

namespace {

/// The rows that own any wall time, largest first.
Lines owners(const IndexPtr& index, const std::string& view = "op")
{
    Lines lines = table(index, view + " -select wall_micros -order_by wall_micros", "name wall_micros");
    lines.removeIf([](const QString& line) { return line.endsWith(" | 0"); });
    return lines;
}

/// An op of 10us whose launch call takes its second half.
std::string opLaunching(const char* name, double start, int correlation, int thread = 1)
{
    return hostOp(name, start, 10, "", thread) + ",\n" +
           runtimeCall("cudaLaunchKernel", start + 5, 5, correlation, thread);
}

} // namespace

/// Who owns each instant of a step. The expected values are worked out from the events.
class WallTimeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aSynchronizeOwnsOnlyTheTimeAfterItsKernel()
    {
        const IndexPtr index =
            openBytes(trace({stepMarker(1, 0, 1000), opLaunching("aten::mm", 0, 1), kernel("gemm", 10, 970, 1),
                             runtimeCall("cudaDeviceSynchronize", 10, 990)}));
        QCOMPARE(owners(index), (Lines{"aten::mm | 975", "cudaDeviceSynchronize | 20", "cudaLaunchKernel | 5"}));
        QCOMPARE(owners(index, "kernels"), Lines{"gemm | 970"});
    }

    void aKernelThatTheHostOutlastsOwnsNothing()
    {
        const IndexPtr index = openBytes(trace({stepMarker(1, 0, 1000), opLaunching("aten::mm", 0, 1),
                                                kernel("gemm", 10, 500, 1), hostOp("aten::sort", 10, 990)}));
        QCOMPARE(owners(index).first(), "aten::sort | 990");
        QCOMPARE(owners(index, "kernels"), Lines());
    }

    void aKernelThatStartsAsAnotherStreamEndsWaitedForIt()
    {
        const IndexPtr index = openBytes(
            trace({stepMarker(1, 0, 20), opLaunching("aten::mm", 0, 1), opLaunching("aten::add", 10, 2),
                   kernel("gemm", 10, 590, 1, R"("device":0)", 7), kernel("add", 600, 400, 2, R"("device":0)", 8)}));
        QCOMPARE(owners(index, "kernels"), (Lines{"gemm | 590", "add | 400"}));
    }

    void backwardWaitsForTheAutogradThread()
    {
        const IndexPtr index = openBytes(trace(
            {stepMarker(1, 0, 1000), hostOp("aten::mm", 0, 100), completeEvent("user_annotation", "backward", 100, 900),
             hostOp("autograd::engine::evaluate_function: MmBackward0", 110, 880, "", 2),
             hostOp("aten::addmm", 110, 880, "", 2)}));
        QCOMPARE(owners(index).first(), "aten::addmm | 880");
    }

    void pythonTimeGoesToItsFrame()
    {
        const IndexPtr index = openBytes(
            trace({stepMarker(1, 0, 1000), pythonFrame("m.py(1): main", 0, 1000), pythonFrame("m.py(5): tidy", 0, 700),
                   pythonFrame("m.py(9): run", 700, 300), hostOp("aten::mm", 700, 300)}));
        QCOMPARE(owners(index), (Lines{"(python) | 700", "aten::mm | 300"}));
        QCOMPARE(owners(index, "code"), (Lines{">m.py:5:tidy | 700", ">m.py:9:run | 300"}));
        QVERIFY(!table(index, "op", "name").contains("(python)"));
    }

    void aThreadThatOnlySleepsOwnsNothing()
    {
        const IndexPtr index =
            openBytes(trace({stepMarker(1, 0, 1000), pythonFrame("m.py(1): main", 0, 1000), hostOp("aten::mm", 0, 1000),
                             pythonFrame("threading.py(1): wait", 0, 1200, 2)}));
        QCOMPARE(owners(index), Lines{"aten::mm | 1000"});
    }

    void aGraphNodeWaitsForTheLastOfItsInputs()
    {
        const IndexPtr index = openFiles(
            {{"graph", "node { name: 'a' op: 'A' } node { name: 'b' op: 'B' } "
                       "node { name: 'c' op: 'C' input: 'a' input: 'b' }"},
             {"run", runMetadataOf({deviceStats("/cpu:0", {{"a", 100, 30}, {"b", 100, 70}, {"c", 170, 20}})})}});
        QCOMPARE(owners(index), (Lines{"B | 70", "C | 20"}));
    }

    void aComparisonGivesTheChangeInWallTime()
    {
        const Lines rows = table(stepsTaking({300, 300}), "op -select wall_micros -show_name_regexes ^a$",
                                 "name delta_wall_micros", stepsTaking({100, 100}));
        QCOMPARE(rows, Lines{"a | 200"});
    }

    void everyViewAddsUpToTheStep_data()
    {
        QTest::addColumn<QString>("name");
        for (const QString& name : traceFixtures() + QStringList{"recorded/towers", "planted/slow_loader.json",
                                                                 "planted/no_steps.json", "planted/gc_pause.json"})
            QTest::newRow(qPrintable(name)) << name;
    }

    void everyViewAddsUpToTheStep()
    {
        QFETCH(QString, name);
        const IndexPtr index = open(name.toStdString());
        const Summary summary = summaryOf(index);
        const double stepMicros = summary.perStep(summary.wall);
        QVERIFY(stepMicros > 0);
        for (const std::string view : {"code", "op", "scope", "kernels"}) {
            const Report report = ask(index, view + " -step steady -select wall_micros");
            double sum = 0;
            for (const double micros : report.wall()->self) {
                QVERIFY(micros >= 0);
                sum += micros;
            }
            // A step's mean over ranks is rounded to a tick.
            QVERIFY2(std::abs(sum - stepMicros) <= 1e-5 * stepMicros,
                     qPrintable(QString("%1: %2 of %3").arg(view.c_str()).arg(sum).arg(stepMicros)));
        }
    }
};

QTEST_GUILESS_MAIN(WallTimeTest)
#include "wall_time_test.moc"
