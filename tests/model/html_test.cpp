#include "diagnosis/full_report.h"
#include "support/expect.h"
#include "support/fixtures.h"
#include "writers/writers.h"

#include <QRegularExpression>

using namespace opscope;
using namespace opscope::test;

namespace {

QString pageOf(const IndexPtr& index, const IndexPtr& baseline = nullptr)
{
    const FullReport report = compileReport({index, baseline}, false, Progress());
    return QString::fromStdString(writeToString([&](Sink& sink) { writeHtml(report, sink); }));
}

/// One step, in which a kernel is followed by an all-reduce that nothing hides.
IndexPtr stepWith(double computeMicros, double communicationMicros)
{
    return openBytes(
        trace({stepMarker(1, 0, 20), launch("aten::mm", 0, "gemm", 10, computeMicros),
               launch("nccl:all_reduce", 10, "ncclDevKernel_AllReduce", 10 + computeMicros, communicationMicros)}));
}

} // namespace

/// The HTML report, and the figures that a comparison opens with.
class HtmlTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aComparisonSetsBothSidesNextToEachOther()
    {
        const Summary summary = summaryOf(stepWith(300, 80), stepWith(100, 50));
        QStringList lines;
        for (const ComparedFigure& figure : summary.sides.figures)
            lines += QString("%1 %2 %3").arg(figure.key.data()).arg(*figure.before).arg(*figure.now);
        QCOMPARE(lines, (Lines{"wall_micros 160 390", "accelerator_busy_micros 150 380",
                               "exposed_communication_micros 50 80"}));
        QCOMPARE(summary.wallChanges.types.size(), 2U);
        QCOMPARE(summary.wallChanges.types[0].name, "aten::mm");
        QCOMPARE(summary.wallChanges.types[0].micros, 200);
        QCOMPARE(summary.wallChanges.types[1].micros, 30);
    }

    void aPlantedLoopExplainsTheChangeInWallTime()
    {
        const IndexPtr slow = open("planted/python_loop.json");
        const Summary summary = summaryOf(slow, open("planted/healthy.json"));
        QCOMPARE(summary.wallChanges.lines.front().name, summary.plan.findings.front().place.frame);

        const QString page = pageOf(slow, open("planted/healthy.json"));
        for (const char* part :
             {"python_loop.json.gz", "Baseline: ", "healthy.json.gz", "<h1>Wall time went from", "<svg", "<details"})
            EXPECT_HAS(page, part);
    }

    void everyFormatGivesAPageThatNeedsNothingElse()
    {
        const QRegularExpression outside("<(script|link|img|iframe|a)\\b|url\\(|@import| (src|href)=");
        for (const QString& name :
             traceFixtures() + QStringList{"recorded/towers", "odd/one_block.pickle", "stored/job_v1.digest"}) {
            const QString page = pageOf(open(name.toStdString()));
            QVERIFY2(page.contains("<details") && !page.contains(outside), qPrintable(name));
        }
    }

    void textFromAProfileStaysText()
    {
        const std::string name = R"(\"><script>&)";
        const IndexPtr index = openFiles(
            {{"<script>.json", trace({pythonFrame(name + ".py(1): " + name, 0, 50), launch(name, 1, name, 10, 30)})}});
        const QString page = pageOf(index, index);
        EXPECT_HAS(page, "&quot;&gt;&lt;script&gt;&amp;");
        QVERIFY(!page.contains("<script"));
    }

    void aViewsCommandPutsItsOwnTableFirst()
    {
        const Outcome outcome = runProgram({"op", "planted/healthy.json.gz", "-show_name_regexes", "aten::mm",
                                            "-max_depth", "all", "-output", "html"});
        QCOMPARE(outcome.status, 0);
        const QString first = QString(outcome.out).section("<details", 1, 1);
        EXPECT_HAS(first, "-show_name_regexes aten::mm");
        QCOMPARE(first.count("<tr>"), 2);
    }
};

QTEST_GUILESS_MAIN(HtmlTest)
#include "html_test.moc"
