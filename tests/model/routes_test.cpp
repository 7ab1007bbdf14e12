#include "base/statistics.h"
#include "load/step_marker.h"
#include "profile/frames.h"
#include "selection/details.h"
#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_job.h"

#include <QTemporaryDir>

#include <QDir>
#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Returns a report's rows as JSON, without the line that has its notes. As a command, a job is reduced to digests
/// where those can answer.
QByteArray rowsAsCommand(const QString& command, const QString& input)
{
    const QByteArray out = runShell(QString("$OPSCOPE %1 -output json '%2'").arg(command, input)).out;
    return out.mid(out.indexOf('\n') + 1);
}

/// Does the same at the prompt, which always holds a job whole.
QByteArray rowsAtPrompt(const QString& command, const QString& input)
{
    const QByteArray out = runShell(QString("echo %1 -output json | $OPSCOPE shell '%2'").arg(command, input)).out;
    return out.mid(out.indexOf('\n') + 1);
}

/// Simulates five steps of one rank, from `firstStep` on. Each step computes for 10us longer than the one before, and
/// ends in an all-reduce that states its sequence number. The steps' annotation is `marker`, formatted with a count
/// that starts at `firstCount`.
std::string annotatedRank(int rank, int firstStep, const std::string& marker, int firstCount, int extraMicros = 0)
{
    std::vector<std::string> events;
    for (int step = firstStep; step < firstStep + 5; ++step) {
        const std::string name = fmt::format(fmt::runtime(marker), firstCount + step - firstStep);
        const double start = 10'000 + 1000 * step;
        const std::string stated =
            fmt::format(R"("Collective name":"allreduce","Process Group Name":"0","Seq":{})", step);
        events.insert(events.end(),
                      {completeEvent("user_annotation", name, start, 990), hostOp("aten::mm", start + 1, 20),
                       runtimeCall("cudaLaunchKernel", start + 2, 5, 2 * step + 1),
                       kernel("gemm", start + 10, 300 + 10 * step + extraMicros, 2 * step + 1),
                       hostOp("nccl:all_reduce", start + 30, 20),
                       runtimeCall("cudaLaunchKernel", start + 32, 5, 2 * step + 2),
                       kernel("ncclDevKernel_AllReduce", start + 600, 100 + 40 * step, 2 * step + 2, stated)});
    }
    return trace(events, fmt::format(R"("host_name":"node","distributedInfo":{{"rank":{},"world_size":2}},)", rank));
}

/// Simulates steps in which `train` calls `preprocess`, which spends its time in two functions of its own, and then
/// launches one kernel.
IndexPtr idlingInPreprocess()
{
    std::vector<std::string> events;
    for (int step = 0; step < 3; ++step) {
        const double start = 10'000 * step;
        events.insert(
            events.end(),
            {stepMarker(step, start, 10'000), pythonFrame("m.py(1): train", start, 10'000),
             pythonFrame("m.py(9): preprocess", start + 10, 8000), pythonFrame("m.py(20): resize", start + 20, 6000),
             pythonFrame("m.py(30): normalise", start + 6100, 1800), hostOp("aten::mm", start + 8020, 20),
             runtimeCall("cudaLaunchKernel", start + 8025, 10, step + 1), kernel("gemm", start + 8040, 1900, step + 1),
             runtimeCall("cudaDeviceSynchronize", start + 8050, 1895)});
    }
    return openBytes(trace(events));
}

double savingOf(const IndexPtr& index, const std::string& command)
{
    const Prediction prediction = *ask(index, command).prediction;
    return prediction.recordedMicros - prediction.predictedMicros;
}

} // namespace

/// Wherever there are two ways to ask for one figure, they give the same answer.
class RoutesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aStepHasItsMarkersNumberOnEveryRank()
    {
        const QString job = DATA_DIR "/worked/one_starts_later";
        for (const char* command : {"ranks -step 3", "collectives -step 3", "kernels -step 2", "ranks -step -1"}) {
            QVERIFY(rowsAsCommand(command, job).count('\n') > 2);
            QCOMPARE(rowsAtPrompt(command, job), rowsAsCommand(command, job));
        }
        const Lines computeMicros = table(open("worked/one_starts_later"), "ranks -step 3", "compute_micros");
        QCOMPARE(computeMicros.size(), 2);
        QCOMPARE(computeMicros[0], computeMicros[1]);
    }

    void stepsLineUpHoweverTheyAreNumbered_data()
    {
        QTest::addColumn<int>("lateRank");
        QTest::addColumn<QString>("marker");
        QTest::addColumn<int>("lateRanksFirstCount");
        QTest::newRow("no numbers, and the first rank starts later") << 0 << "train_step" << 0;
        QTest::newRow("no numbers, and the second rank starts later") << 1 << "train_step" << 0;
        QTest::newRow("the job's numbers") << 1 << "iteration {}" << 2;
        QTest::newRow("each rank counts from 0") << 1 << "iteration {}" << 0;
        QTest::newRow("the ranks share no number") << 1 << "iteration {}" << 100;
    }

    void stepsLineUpHoweverTheyAreNumbered()
    {
        QFETCH(const int, lateRank);
        QFETCH(const QString, marker);
        QFETCH(const int, lateRanksFirstCount);
        const QTemporaryDir folder;
        for (const int rank : {0, 1}) {
            const bool isLate = rank == lateRank;
            writeTo(folder.filePath(QString("rank%1.json").arg(rank)),
                    annotatedRank(rank, isLate ? 2 : 0, marker.toStdString(), isLate ? lateRanksFirstCount : 0));
        }
        const QByteArray rows = rowsAtPrompt("ranks -step 3", folder.path());
        QCOMPARE(rows.count("\"compute_micros\":330"), 2);
        QCOMPARE(rowsAsCommand("ranks -step 3", folder.path()), rows);
        QCOMPARE(rowsAtPrompt("ranks -step 3 -step_marker " + marker.left(5) + ".*", folder.path()), rows);
    }

    void aMeanIsOverTheStepsOfOneRank()
    {
        const QTemporaryDir folder;
        const QDir dir(folder.path());
        QVERIFY(dir.mkdir("before") && dir.mkdir("after"));
        for (const int rank : {0, 1}) {
            const QString file = QString("/rank%1.json").arg(rank);
            writeTo(dir.filePath("before") + file, annotatedRank(rank, 0, "train_step", 0));
            writeTo(dir.filePath("after") + file, annotatedRank(rank, 2 * rank, "train_step", 0, 150));
        }
        // The kernel takes a mean of 470us on the first rank and of 490us on the second.
        const QString command = "kernels -step -1 -show_name_regexes gemm";
        EXPECT_HAS(rowsAtPrompt(command, dir.filePath("after")), "\"accelerator_micros\":960");
        QCOMPARE(rowsAsCommand(command, dir.filePath("after")), rowsAtPrompt(command, dir.filePath("after")));
        const QString baseline = "--baseline=" + dir.filePath("before");
        QCOMPARE(runProgram({"op", dir.filePath("after"), baseline, "-step", "-1", "--fail_above=5"}).status, 3);
    }

    void exposedCommunicationIsTheSameEverywhere()
    {
        // A kernel that packs the all-reduce's input for 200us is no communication.
        const IndexPtr index = open("worked/packed");
        const Summary summary = summaryOf(index);
        QCOMPARE(summary.accelerators.size(), 2U);
        for (const AcceleratorUse& use : summary.accelerators)
            QCOMPARE(use.microsPerStep(index->profile(), use.communication), 300);
        QCOMPARE(summary.split[Activity::Communication], 300);
        QCOMPARE(table(index, "ranks -step -1", "communication_micros"), (Lines{"300", "300"}));
        QCOMPARE(table(index, "collectives -step -1", "exposed_micros"), Lines{"300"});
    }

    void aCollectiveOnTheHostBesideAGpuIsExposedInBoth()
    {
        const IndexPtr index = openBytes(trace({stepMarker(0, 0, 1000), launch("aten::mm", 5, "gemm", 20, 380),
                                                completeEvent("user_annotation", "gloo:all_reduce", 300, 500, "", 2)}));
        QCOMPARE(index->profile().micros(summaryOf(index).accelerators.at(0).communication), 400);
        QCOMPARE(table(index, "ranks", "communication_micros"), Lines{"400"});
    }

    void aWhatIfOnACollectiveSavesWhatOneOnItsOpDoes()
    {
        const IndexPtr gloo = open("planted/straggler");
        const double saving = savingOf(gloo, "collectives -what_if all_reduce=0");
        QVERIFY(saving > 1000);
        QVERIFY(std::abs(saving - savingOf(gloo, "op -what_if gloo:all_reduce=0")) < 0.01 * saving);

        const IndexPtr nccl = open("worked/packed");
        QVERIFY(savingOf(nccl, "collectives -what_if all_reduce=0") > 250);
        QCOMPARE(savingOf(nccl, "collectives -what_if all_reduce=0"), savingOf(nccl, "kernels -what_if nccl.*=0"));
    }

    void aWhatIfWorksInEveryViewOrIsRefused()
    {
        const IndexPtr index = open("planted/straggler");
        for (const View* view : views()) {
            const std::string command = std::string(view->name) + " -what_if .*=0";
            if (whatIfViewOf(view, {}) == nullptr)
                QVERIFY_THROWS_EXCEPTION(UsageError, ask(index, command));
            else if (view->rows != View::Rows::Kernels)
                QVERIFY2(savingOf(index, command) > 0, command.c_str());
        }
        QVERIFY_THROWS_EXCEPTION(UsageError, ask(index, "memory -memory_by class -what_if .*=0"));
        QVERIFY(savingOf(index, "op -what_if aten::.*mm=0") > 0);
        QCOMPARE(savingOf(index, "memory -memory_by op -what_if aten::.*mm=0"),
                 savingOf(index, "op -what_if aten::.*mm=0"));
    }

    void aDigestGivesEachMeasureAsItsTracesDoOrRefusesIt()
    {
        const QTemporaryDir folder;
        const QString digest = folder.filePath("digest");
        for (const QString traces : {DATA_DIR "/worked/packed", DATA_DIR "/databases/nsight.sqlite.gz"}) {
            QCOMPARE(runProgram({"reduce", traces, "-output", "file:outfile=" + digest}).status, 0);
            QStringList kept;
            for (const Measure& measure : measures().subspan(kFigureCount)) {
                const QString key = QString::fromUtf8(measure.key.data(), std::ssize(measure.key));
                if (measure.isKeptInDigests()) {
                    kept += key;
                    continue;
                }
                const Outcome outcome = runProgram({"kernels", digest, "-select", key});
                QCOMPARE(outcome.status, 2);
                EXPECT_HAS(outcome.errors, key + " is not in a digest");
            }
            QVERIFY(kept.contains("copied_bytes"));
            for (const QString step : {"all", "-1"}) {
                const QString command = "kernels -step " + step + " -select " + kept.join(',');
                QVERIFY(rowsAsCommand(command, digest).count('\n') > 2);
                // A digest names even a lone rank, since it may be merged with others.
                QCOMPARE(rowsAsCommand(command, digest).replace("nsight/", ""), rowsAtPrompt(command, traces));
            }
        }
        QVERIFY_THROWS_EXCEPTION(UsageError, ask(open("stored/job_v1.digest"), "kernels -select copied_bytes"));
    }

    void aGapAndItsFindingNameOneFunction()
    {
        const Summary summary = summaryOf(idlingInPreprocess());
        QCOMPARE(summary.plan.findings.at(0).place.frame, "m.py:9:preprocess");
        QCOMPARE(frameLabel(summary.profile(), summary.longestGaps.at(0).frame), "m.py:9:preprocess");
        QCOMPARE(summary.idleByFrame.at(0).name, "m.py:9:preprocess");
    }

    void aLibrarysUsualPythonIsNotHeldAgainstItsCaller()
    {
        // `answer` spends some of each step of 100ms in one function of a library, beside an op that the function runs.
        const auto summaryWith = [](double libraryMicros) {
            std::vector<std::string> events;
            for (int step = 0; step < 3; ++step) {
                const double start = 100'000 * step;
                const double libraryEnd = start + libraryMicros + 1000;
                events.insert(events.end(),
                              {stepMarker(step, start, 100'000), pythonFrame("m.py(1): answer", start, 100'000),
                               pythonFrame("torch/nn/m.py(5): forward", start, libraryMicros + 1000),
                               hostOp("aten::add", start + libraryMicros, 1000),
                               hostOp("aten::mm", libraryEnd, start + 100'000 - libraryEnd)});
            }
            return summaryOf(openBytes(trace(events)));
        };
        QVERIFY(summaryWith(6000).plan.findings.empty());
        const Summary slow = summaryWith(30'000);
        QCOMPARE(slow.plan.findings.at(0).place.frame, "m.py:1:answer");
        EXPECT_HAS(QString::fromStdString(slow.plan.findings.at(0).evidence), "m.py:5:forward");
    }

    void everyMedianOfAnEvenCountIsTheMeanOfTheMiddleTwo()
    {
        QCOMPARE(medianOf(std::vector<double>{7, 1, 3, 100}), 5);
        QCOMPARE(medianOf(std::vector<double>{7, 1, 3}), 3);
        QCOMPARE(medianDistanceFrom(5.0, {7, 1, 3, 100}), 3);
        const IndexPtr index = openBytes(trace({launch("a", 0, "k", 100, 7), launch("a", 20, "k", 200, 1),
                                                launch("a", 40, "k", 300, 3), launch("a", 60, "k", 400, 100)}));
        QCOMPARE(table(index, "kernels", "median_micros"), Lines{"5"});
        const Report report = ask(index, "kernels");
        QCOMPARE(describeSlices(*index, report.slicesBelow(RowId(1)), {})->lengths.medianMicros, 5);
    }

    void chosenStepsShareTheRecordingAndGoThroughEveryPass()
    {
        // The second rank lacks a step, which the last of the passes notes.
        const SimulatedJob job{.rankCount = 2, .marksSteps = false};
        const IndexPtr asRead = openFiles({{"rank0.json", job.traceOf(0)}, {"rank1.json", job.traceOf(1, 1)}});
        const IndexPtr stepped = withStepMarker(*asRead, "forward", Progress());
        EXPECT_HAS(notesOf(stepped), "of the 4 steps, rank1 has 3");
        QCOMPARE(&*stepped->profile().slices.start, &*asRead->profile().slices.start);
        QCOMPARE(&*stepped->profile().arguments, &*asRead->profile().arguments);
    }

    void theProducersNameDecidesNothing()
    {
        const QString renamed = "$OPSCOPE graph -max_depth all traces/torch_transformer.pt.trace.json.gz -output "
                                "timeline:outfile=/dev/stdout | sed 's/\"producer\":\"PyTorch/\"producer\":\"Renamed/'";
        const IndexPtr index = openBytes(runShell(renamed).out.toStdString());
        QVERIFY(index->profile().producer.starts_with("Renamed"));
        QVERIFY(index->profile().hasAutogradThreads);
        QVERIFY(!open("traces/jax_mlp.xplane.pb")->profile().hasAutogradThreads);
    }
};

QTEST_GUILESS_MAIN(RoutesTest)
#include "routes_test.moc"
