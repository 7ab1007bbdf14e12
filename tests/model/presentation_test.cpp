#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_gpu.h"
#include "support/simulated_program.h"

#include "diagnosis/key_figures.h"
#include "diagnosis/summary_wording.h"
#include "query/tables/window_table.h"

#include <QRegularExpression>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Returns the heading and then the cells of one column, as the window shows them.
Lines cellsOf(const Report& report, std::string_view id)
{
    Lines cells;
    for (const TableColumn& column : windowColumnsOf(*report.view)) {
        if (column.id != id)
            continue;
        const ColumnFormat format(column, report);
        cells += QString::fromStdString(format.headingOf(column));
        for (const RowId row : report.children(Report::root()))
            cells += QString::fromStdString(format.textOf(column, report, row));
    }
    return cells;
}

/// Returns the report that the view's tab opens with.
Report openingReportOf(const View* view, const IndexPtr& index, const IndexPtr& baseline = nullptr)
{
    Question question{index, baseline, view, defaultsOf(view)};
    question.options.maxDepth = Options::kAnyDepth;
    question.options.orderBy = tellingOrderOf(view, index->profile(), question.compares());
    return answer(question, Progress());
}

QString keyFiguresIn(const IndexPtr& index)
{
    QStringList figures;
    for (const KeyFigure& figure : keyFiguresOf(summaryOf(index)).figures)
        figures += QString::fromStdString(figure.value + " " + figure.caption);
    return figures.join("; ");
}

const GpuOp kMatmul{"aten::mm", "[[4096,4096],[4096,4096]]", 200};

} // namespace

/// How figures are shown to people: the palette, round figures, the window's tables and the summary's key figures.
class PresentationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void eachHueHasANameAndAColourOfItsOwn()
    {
        std::set<std::string_view> names;
        std::set<std::uint32_t> colours;
        for (const HueEntry& entry : kHues) {
            QCOMPARE(&entryOf(entry.hue), &entry);
            QVERIFY2(names.insert(entry.name).second && colours.insert(entry.rgb).second, entry.name.data());
        }
        QCOMPARE(hueOfKernelClass("attention"), Hue::Attention);
        QCOMPARE(hueOfKernelClass("no such class"), Hue::OtherKernel);
    }

    void labelsCanBeReadOnEveryHue()
    {
        QCOMPARE(contrastOf(0x000000, 0xffffff), 21);
        EXPECT_NEAR(contrastOf(0xffffff, 0x767676), 4.54, 0.001);
        for (const HueEntry& entry : kHues) {
            QVERIFY2(contrastOf(labelRgbOn(entry.rgb), entry.rgb) >= 4.5, entry.name.data());
            for (const std::uint32_t background : {0xffffffU, 0x1b1e21U, 0x777777U})
                QVERIFY2(contrastOf(readableRgb(entry.rgb, background), background) >= 4.5, entry.name.data());
        }
        QCOMPARE(readableRgb(0x203040, 0xffffff), 0x203040U);
    }

    void roundFiguresHaveAtMostThreeDigits()
    {
        for (const auto& [micros, words] : std::map<double, std::string>{{-1250, "-1.25 ms"},
                                                                         {0, "0 us"},
                                                                         {0.25, "0.25 us"},
                                                                         {99.96, "100 us"},
                                                                         {999.4, "999 us"},
                                                                         {999.7, "1 ms"},
                                                                         {37'712, "37.7 ms"},
                                                                         {2e6, "2 s"}})
            QCOMPARE(units::roundTime(micros), words);
        QCOMPARE(units::roundBytes(512), "512 B");
        QCOMPARE(units::roundBytes(2e9), "2 GB");
        QCOMPARE(units::roundBytes(85'017'624'576), "85 GB");
        QCOMPARE(signedRoundTime(1250), "+1.25 ms");
        QCOMPARE(signedRoundTime(-3), "\u22123 us");
        QCOMPARE(signedRoundTime(0), "0 us");
    }

    void aColumnHasOneUnit()
    {
        const IndexPtr index =
            openBytes(trace({hostOp("a", 0, 25'000), hostOp("b", 30'000, 120), hostOp("c", 40'000, 1)}));
        const Report report = ask(index, "op -order_by micros");
        QCOMPARE(cellsOf(report, "micros").mid(1), (Lines{"25.00", "0.12", "<0.01"}));
        QVERIFY(cellsOf(report, "micros").front().endsWith(" ms"));
    }

    void aChangeKeepsItsSign()
    {
        const auto taking = [](double a, double b) {
            return openBytes(trace({hostOp("a", 0, a), hostOp("b", 9000, b)}));
        };
        QCOMPARE(cellsOf(ask(taking(3000, 100), "op -order_by delta", taking(1000, 400)), "delta"),
                 (Lines{"Change ms", "+2.000", "-0.300"}));
    }

    void everyTableOpensWithAFewReadableColumns()
    {
        // A cell in its column's unit is a bare figure, perhaps after a sign or a mark, or else a dash or blank.
        const QRegularExpression bare("^([^0-9a-z]*[0-9]+(\\.[0-9]+)?|\u2013|)$");
        for (const QString& name : traceFixtures() + QStringList{"recorded/towers", "planted/kept_tensors.json",
                                                                 "planted/straggler", "odd/one_block.pickle"}) {
            const IndexPtr index = open(name.toStdString());
            for (const View* view : {&kCodeView, &kScopeView, &kOpView, &kKernelsView, &kMemoryView, &kRanksView}) {
                if (!canFill(index->profile(), view))
                    continue;
                for (const IndexPtr& baseline : {IndexPtr(), index}) {
                    const Report report = openingReportOf(view, index, baseline);
                    const TableFormat format(report);
                    const QString where = name + " " + view->name.data();
                    QVERIFY2(format.opening.size() <= 7, qPrintable(where));
                    QVERIFY2(!format.opening.empty() || report.rows.size() <= 1 || index->profile().slices.size() == 0,
                             qPrintable(where));
                    for (const TableColumn& column : windowColumnsOf(*view)) {
                        if (!column.number || !column.isFilledBy(report) ||
                            (column.unit != Unit::Micros && column.unit != Unit::Bytes))
                            continue;
                        for (const QString& cell : cellsOf(report, column.id).mid(1))
                            QVERIFY2(cell.contains(bare), qPrintable(where + " " + column.id.c_str() + ": " + cell));
                    }
                }
            }
        }
    }

    void aTableOpensWithTheColumnsThatTheRecordingFills()
    {
        const std::vector<std::string> ofGpu =
            TableFormat(openingReportOf(&kOpView, openBytes(stepOnGpu({kMatmul})))).opening;
        QCOMPARE(ofGpu.front(), kWallKey);
        QCOMPARE(std::ranges::count(ofGpu, "accelerator_micros"), 1);
        const std::vector<std::string> ofCpu = TableFormat(openingReportOf(&kOpView, stepsTaking({100, 100}))).opening;
        QCOMPARE(ofCpu, (std::vector<std::string>{std::string(kWallKey), "runs"}));
    }

    void theColumnsMenuHasEveryColumnInAGroup()
    {
        std::map<std::string, std::string_view> groups;
        const std::vector<TableColumn> columns = windowColumnsOf(kOpView);
        for (const TableColumn& column : columns)
            groups[column.id] = groupOf(column);
        QCOMPARE(groups.size(), shownColumnsOf(kOpView).size());
        QCOMPARE(columns[0].id, shownColumnsOf(kOpView)[0].id);
        QCOMPARE(columns[1].id, kWallKey);
        for (const auto& [id, group] : std::map<std::string, std::string_view>{{"micros", "Time"},
                                                                               {"bytes", "Memory"},
                                                                               {"runs", "Counts"},
                                                                               {"device", "Names"},
                                                                               {"delta", "Comparison"},
                                                                               {"teraflops_per_s", "Flops and Rates"}})
            QCOMPARE(groups[id], group);
    }

    void aTableIsOrderedByItsAnswer()
    {
        const IndexPtr traced = stepsTaking({100, 100});
        QCOMPARE(tellingOrderOf(&kOpView, traced->profile(), false), kWallKey);
        QCOMPARE(tellingOrderOf(&kCodeView, traced->profile(), true), kWallChangeKey);
        QCOMPARE(tellingOrderOf(&kKernelsView, traced->profile(), false), "micros");
        QCOMPARE(tellingOrderOf(&kMemoryView, traced->profile(), false), defaultsOf(&kMemoryView).orderBy);
        const IndexPtr ofTfprof = open("recorded/mlp");
        QCOMPARE(tellingOrderOf(&kOpView, ofTfprof->profile(), false), "micros");
        QCOMPARE(tellingOrderOf(&kScopeView, ofTfprof->profile(), true), "delta");
    }

    void copiesHaveTheirRate()
    {
        const IndexPtr index = openBytes(SimulatedProgram::repeating([](SimulatedProgram& program) {
            program.launch("gemm", 900);
            program.copy("Memcpy HtoD (Pinned -> Device)", 100, 1'000'000);
            program.copy("Memcpy HtoD (Pinned -> Device)", 300, 1'000'000);
        }));
        // Two megabytes take 400us, whereas the mean of the two rates would be 6.67.
        QCOMPARE(table(index, "kernels -select copy_gb_per_s", "copy_gb_per_s"), (Lines{"-", "5"}));
    }

    void theKeyFiguresAreTheStepAndTheGpu()
    {
        QCOMPARE(keyFiguresIn(openBytes(stepOnGpu({kMatmul}))), "210 us a step; 95% GPU busy; 66.1% of peak flops");
        QCOMPARE(keyFiguresIn(openBytes(stepOnGpu({kMatmul}, "Unheard of"))),
                 "210 us a step; 95% GPU busy; 654 TFLOP/s");
        QCOMPARE(describeHardware(openBytes(stepOnGpu({kMatmul}))->profile()), kH100Name);
    }

    void aRateThatRoundsToNothingIsNoKeyFigure()
    {
        QCOMPARE(keyFiguresIn(openBytes(stepOnGpu({{"aten::mm", "[[2,2],[2,2]]", 90}}))),
                 "100 us a step; 90% GPU busy");
    }

    void aTinyShareOfTheKernelsGivesNoRate()
    {
        const std::vector<GpuOp> ops{kMatmul, {"custom::fused", "", 19'790}};
        QCOMPARE(keyFiguresIn(openBytes(stepOnGpu(ops))), "20 ms a step; 100% GPU busy");
        QCOMPARE(keyFiguresIn(openBytes(stepOnGpu(ops, "Unheard of"))), "20 ms a step; 100% GPU busy");
    }
};

QTEST_GUILESS_MAIN(PresentationTest)
#include "presentation_test.moc"
