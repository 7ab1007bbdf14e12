#include "fuzz/targets.h"
#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_ranks.h"

#include "writers/writers.h"

#include <fmt/format.h>

#include <QDir>
#include <QRegularExpression>

using namespace opscope;
using namespace opscope::test;

namespace {

std::string exported(const IndexPtr& index, const std::string& options)
{
    return writeToString([&](Sink& sink) { writeTimeline(ask(index, "graph -max_depth all " + options), {}, sink); });
}

/// Returns the verdict, the straggler and the findings on the chosen steps.
Lines adviceOn(const IndexPtr& index, StepChoice step = {})
{
    Question question{index};
    question.options.step = step;
    const Summary summary = summarize(question, Progress());
    Lines lines;
    if (summary.verdict)
        lines << QString::fromStdString(fmt::format("bound by {}", keyOf(summary.verdict->bound)));
    if (summary.straggler)
        lines << QString::fromStdString("straggler " + summary.slowestRank);
    for (const Finding& finding : summary.plan.findings) {
        lines << QString::fromStdString(
            fmt::format("{} at {} saves {:.0f}", finding.kind, finding.place.frame, finding.microsAtStake));
    }
    return lines;
}

IndexPtr jobWithStraggler()
{
    SimulatedRanks job(4);
    job.clockSkewMicros = 7000;
    for (int step = 0; step < 4; ++step) {
        job.step([&] {
            for (int rank = 0; rank < job.rankCount(); ++rank)
                job.compute(rank, "aten::mm", rank == 2 ? 5000 : 3000, "[[64,32],[32,16]]");
            job.allRanks("allreduce", 100);
        });
    }
    return job.open();
}

} // namespace

/// A timeline export, when it is opened again, gives the advice of its recording or less, and never other advice.
class ExportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aWholeExportGivesTheSameAdvice_data()
    {
        QTest::addColumn<QString>("name");
        QStringList names = traceFixtures() << "recorded/towers";
        for (const QString folder : {"planted/", "programs/"}) {
            for (const QString& file : QDir(DATA_DIR "/" + folder).entryList(QDir::AllEntries | QDir::NoDotAndDotDot))
                names << folder + file;
        }
        names.removeDuplicates();
        for (const QString& name : names)
            QTest::newRow(qPrintable(name)) << name;
    }
    void aWholeExportGivesTheSameAdvice()
    {
        QFETCH(QString, name);
        const IndexPtr recording = open(name.toStdString());
        QCOMPARE(adviceOn(openBytes(exported(recording, "-step all"))), adviceOn(recording));
    }

    void oneStepOfAJobKeepsItsStragglerCollectivesAndShapes()
    {
        const IndexPtr job = jobWithStraggler();
        const IndexPtr step = openBytes(exported(job, "-step 2"));
        QVERIFY(adviceOn(step).contains("straggler rank2"));
        QCOMPARE(adviceOn(step), adviceOn(job, {StepChoice::Kind::One, 2}));
        QCOMPARE(table(step, "collectives", "name bytes wait_micros transfer_micros"),
                 table(job, "collectives -step 2", "name bytes wait_micros transfer_micros"));
        QCOMPARE(outline(ask(step, "op -min_float_ops 1"), Figure::Flops), "aten::mm=262144");
    }

    void launchesBehindAnEarlierStepsKernelsAreNoWorkOfTheHost()
    {
        // The queue holds one step's kernels, so most launches wait for a kernel of the step before to end.
        constexpr int kLaunches = 800;
        constexpr int kKernelMicros = 100;
        std::vector<std::string> events;
        for (int step = 0; step < 3; ++step) {
            events.push_back(stepMarker(step, step * kLaunches * kKernelMicros, kLaunches * kKernelMicros));
            for (int launch = step * kLaunches; launch < (step + 1) * kLaunches; ++launch) {
                const int start = launch * kKernelMicros + 5;
                events.push_back(runtimeCall("cudaLaunchKernel", start, launch % 3 == 0 ? 5 : 98, launch + 1));
                events.push_back(kernel("gemm", (launch + kLaunches) * kKernelMicros, kKernelMicros, launch + 1));
            }
        }
        const IndexPtr step = openBytes(exported(openBytes(trace(events)), "-step 2"));
        EXPECT_NEAR(predicted(step, "kernels -what_if gemm=0.5").predictedMicros, 0.5 * kLaunches * kKernelMicros,
                    0.05);
    }

    void aFilteredExportGivesNoAdviceAndSaysWhy()
    {
        for (const char* options : {"-step all -hide_name_regexes .*mm.*", "-time_range 100:6000"}) {
            const IndexPtr part = openBytes(exported(jobWithStraggler(), options));
            QCOMPARE(adviceOn(part), Lines());
            EXPECT_HAS(notesOf(part), "is filtered");
            QCOMPARE(adviceOn(openBytes(exported(part, "-step all"))), Lines());
        }
    }

    void anExportThatIsCutShortGivesNoAdvice()
    {
        const std::string whole = exported(jobWithStraggler(), "-step all");
        const IndexPtr cut = openBytes(whole.substr(0, whole.size() / 2));
        QCOMPARE(adviceOn(cut), Lines());
        EXPECT_HAS(notesOf(cut), "this export is cut short");
    }

    void anEarlierExportGivesNoAdviceAndSaysWhy()
    {
        for (const char* name :
             {"stored/timeline_v1.json", "stored/timeline_v1_r2.json", "stored/timeline_v1_r3.json"}) {
            QCOMPARE(adviceOn(open(name)), Lines());
            EXPECT_HAS(notesOf(open(name)), "is from an earlier release");
        }
    }

    void aStoredExportKeepsItsAdvice()
    {
        const IndexPtr stored = open("stored/timeline_v1_r4.json");
        QCOMPARE(notesOf(stored), "");
        QVERIFY(adviceOn(stored).contains("straggler rank2"));
    }

    void anExportOfACutFileIsKnownToBeCut()
    {
        const std::string whole = trace({hostOp("a", 0, 5), hostOp("b", 9, 5), hostOp("c", 20, 5)});
        const IndexPtr cut = openBytes(whole.substr(0, whole.size() - 20));
        QVERIFY(openBytes(exported(cut, ""))->profile().notes.hasLoss());
    }

    void noNumberInTheTablesIsTrusted()
    {
        const std::string events = trace(
            {stepMarker(0, 0, 100), hostOp("aten::mm", 0, 20, R"("Input Dims":[[2,3],[3,4]])"),
             runtimeCall("cudaLaunchKernel", 5, 5, 1), kernel("gemm", 10, 50, 1),
             R"({"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":1,"args":{"Bytes":8,"Addr":64,"Total Reserved":16}})",
             R"({"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":9,"args":{"Bytes":-8,"Addr":64,"Total Reserved":16}})"});
        const QString text = QString::fromStdString(exported(openBytes(events), "-step all"));
        const auto target = std::ranges::find(fuzz::targets(), std::string_view("chrome"), &fuzz::Target::name);
        QVERIFY(target != fuzz::targets().end());
        for (const QRegularExpressionMatch& number :
             QRegularExpression(R"(-?\d+)").globalMatch(text.left(text.indexOf("traceEvents")))) {
            for (const char* value : {"-1", "1", "9223372036854775807"})
                target->run(
                    QString(text).replace(number.capturedStart(), number.capturedLength(), value).toStdString());
        }
    }
};

QTEST_GUILESS_MAIN(ExportTest)
#include "export_test.moc"
