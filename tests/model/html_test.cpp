#include "diagnosis/full_report.h"
#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_program.h"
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

QString pictureIn(const QString& page)
{
    return page.section("<svg class=\"timeline\"", 1).section("</svg>", 0, 0);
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

    void aStepIsPicturedWithItsGapExplained()
    {
        const QString page = pageOf(openBytes(SimulatedProgram::repeating([](SimulatedProgram& program) {
            program.launch("gemm", 2000);
            program.synchronize();
            program.python("augment", 5000);
            program.launch("gemm", 2000);
        })));
        const QString picture = pictureIn(page);
        for (const char* part : {"aria-label=\"Timeline of step ", "waiting for augment", ">augment  (m.py:1)<"})
            EXPECT_HAS(picture, part);
        // The recording has six kernels, of which two are in the one step.
        QCOMPARE(picture.count(">gemm<"), 2);
        QVERIFY(picture.indexOf(">gemm<") < picture.indexOf(">augment"));
    }

    void textInThePictureStaysText()
    {
        const std::string name = R"(\"><b>&)";
        const QString picture = pictureIn(pageOf(openBytes(
            trace({named("thread_name", 1, 1, name), stepMarker(1, 0, 1000), launch("aten::mm", 0, name, 10, 200),
                   hostOp(name, 210, 600), launch("aten::mm", 810, "gemm", 820, 180)}))));
        EXPECT_HAS(picture, "waiting for &quot;&gt;&lt;b&gt;&amp;");
        EXPECT_HAS(picture, ">&quot;&gt;&lt;b&gt;&amp;<");
        QVERIFY(!picture.contains("<b>"));
    }

    void pathsAndNotesComeLast()
    {
        const std::string whole =
            trace({stepMarker(1, 0, 50), launch("aten::mm", 0, "gemm", 10, 30), hostOp("a", 60, 1)});
        const IndexPtr index = openFiles({{"cut.json", whole.substr(0, whole.size() - 10)}});
        QVERIFY(!notesOf(index).isEmpty());
        const QString page = pageOf(index);
        const QString path = QString::fromStdString(index->profile().files.front());
        qsizetype previous = 0;
        for (const QString& part : QStringList{"at the end", "<h1>", "What to change", "class=\"timeline\"", "<details",
                                               "About this recording", "Note: ", path}) {
            QVERIFY2(page.indexOf(part) > previous, qPrintable(part));
            previous = page.indexOf(part);
        }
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
