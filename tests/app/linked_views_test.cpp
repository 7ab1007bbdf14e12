#include "support/expect.h"
#include "support/window_driver.h"

#include "views/details/details_panel.h"
#include "widgets/flame_graph.h"
#include "widgets/overview_strip.h"
#include "widgets/source_pane.h"
#include "widgets/theme.h"
#include "widgets/time_ruler.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QJsonDocument>
#include <QJsonValue>
#include <QLabel>
#include <QLineEdit>
#include <QTextBlock>
#include <QToolButton>

using namespace opscope;
using namespace opscope::test;

namespace {

SliceId longestKernel(const Timeline& timeline)
{
    const Slices& slices = timeline.profile().slices;
    SliceId longest;
    for (const SliceId slice : slices.ids()) {
        if (timeline.rowOf[slice] && slices.kind[slice] == SliceKind::Accelerator &&
            (!longest || slices.duration[slice] > slices.duration[longest]))
            longest = slice;
    }
    return longest;
}

} // namespace

/// The walks from one view to another.
class LinkedViewsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void fromTheLongestKernelToItsSourceLine()
    {
        const WindowDriver driver(false);
        driver.open("recorded/towers");
        driver.showTab(&kGraphView);
        const SliceId kernel = longestKernel(*driver.timeline().timeline());
        driver.openContextMenu(driver.timeline().viewport(), driver.timeline().boxOf(kernel).center().toPoint());
        driver.trigger("Show in Code");
        QCOMPARE(driver.workspace().tab(), &kCodeView);
        EXPECT_HAS(driver.currentRowName(), "towers.py:20:conv:return tf.nn.");
        auto* source = driver.find<SourcePane>();
        EXPECT_HAS(source->textCursor().block().text(), "return tf.nn.");
        QVERIFY(!source->timeOf(20).isEmpty());

        writeTo(driver.folder.filePath("towers.py"), std::string(19, '\n') + "the local line\n");
        driver.trigger("Source Folder");
        driver.chooseFile(driver.folder.path());
        QCOMPARE(source->textCursor().block().text(), "the local line");
        QVERIFY(driver.find<QAbstractButton>("openInEditor")->isVisible());
    }

    void fromAnOpTypeToItsSlices()
    {
        const WindowDriver driver;
        driver.open("recorded/towers");
        driver.showTab(&kOpView);
        driver.clickRow("MaxPool");
        EXPECT_HAS(driver.details(), "median");
        driver.openContextMenu(driver.tree().viewport(),
                               driver.tree().visualRect(driver.tree().currentIndex()).center());
        driver.trigger("Show in Timeline");
        const Profile& profile = driver.workspace().profile();
        const auto& lit = driver.timeline().canvas().highlight->slices;
        QCOMPARE(lit.size(), 32U);
        for (const SliceId slice : lit)
            QCOMPARE(profile.strings[profile.ops[profile.slices.op[slice]].type], "MaxPool");
        QVERIFY(driver.timeline().viewport()->rect().contains(
            driver.timeline().boxOf(driver.workspace().selection().slice).toRect()));
    }

    void aKernelsRowLeadsToItsOwnSlicesAndBack()
    {
        const WindowDriver driver;
        const std::string config = R"("grid":[4,1,1],"block":[64,1,1])";
        driver.openContent(
            trace({hostOp("aten::mm", 0, 9), runtimeCall("cudaLaunchKernel", 1, 1, 1),
                   runtimeCall("cudaLaunchKernel", 3, 1, 2), kernel("void gemm<8>(int)", 10, 40, 1, config),
                   kernel("splitKreduce", 50, 5, 2), launch("aten::add", 20, "add", 60, 9)}));
        const Tab kernels = &kKernelsView;
        driver.showTab(kernels);
        QCOMPARE(driver.tree().model()->index(0, 0).data().toString(), "gemm");

        // The op's other kernel stays dark.
        driver.clickRow("void gemm<8>(int)");
        EXPECT_HAS(driver.details(), "grid 4x1x1, block 64x1x1");
        driver.workspace().reveal(&kGraphView);
        driver.settle();
        QCOMPARE(driver.timeline().canvas().highlight->slices.size(), 1U);
        QCOMPARE(driver.workspace().selection().title, "void gemm<8>(int)");

        driver.showTab(&kOpView);
        driver.clickRow("aten::add");
        driver.showTab(kernels);
        QCOMPARE(driver.currentRowName(), "add");

        driver.type("show_name_regexes", "matmul");
        QCOMPARE(driver.tree().model()->rowCount(), 2);
    }

    void choosingAColumnComputesItsMeasure()
    {
        const WindowDriver driver;
        driver.openContent(trace({launch("aten::mm", 0, "gemm", 5, 40)}));
        driver.showTab(&kOpView);
        driver.toggleColumn("Main kernel");
        driver.clickRow("aten::mm");
        EXPECT_HAS(driver.tree().selectedText(), "\tgemm");
    }

    void detailsTellZeroFromNotRecorded()
    {
        const WindowDriver driver;
        const auto detailsOfHostOp = [&](const std::string& other) {
            driver.openContent(trace({completeEvent("cpu_op", "host", 50, 4), other}));
            driver.showTab(&kOpView);
            driver.clickRow("host");
            return driver.details();
        };
        EXPECT_HAS(detailsOfHostOp("{}"), "Accelerator\nnot recorded");
        EXPECT_HAS(detailsOfHostOp(launch("aten::mm", 0, "gemm", 5, 4)), "Accelerator\n0us");
    }

    void fromADraggedRangeToTheCommandLinesTotals()
    {
        const WindowDriver driver(false);
        driver.open("traces/torch_transformer.pt.trace.json");
        driver.showTab(&kGraphView);
        auto* ruler = driver.find<TimeRuler>();
        QTest::mousePress(ruler, Qt::LeftButton, {}, {300, 5});
        QTest::mouseRelease(ruler, Qt::LeftButton, {}, {520, 5});
        QVERIFY(driver.find<QToolButton>("time_range_chip")->isVisible());
        const Figures whole = ask(driver.workspace().index(), "op").total(Report::root());
        for (const Tab tab : {&kCodeView, &kOpView, &kScopeView}) {
            driver.showTab(tab);
            const Figures& total = driver.report().total(Report::root());
            QVERIFY(total.ran() && total[Figure::Time] < whole[Figure::Time] / 2);
            const Outcome printed = runShell("$OPSCOPE" + driver.window->commandLine().mid(7) + " -output json");
            QCOMPARE(QJsonDocument::fromJson(printed.out)["rows"][0]["total_exec_micros"].toDouble(),
                     driver.report().value(total, Figure::Time));
        }
        driver.click(driver.find<QToolButton>("time_range_chip"));
        QVERIFY(driver.report().total(Report::root()) == whole);
    }

    void aClickedSliceShowsItsArrowsAndKeysFollowThem()
    {
        const WindowDriver driver;
        driver.openContent(trace({launch("aten::mm", 0, "gemm", 5, 4), launch("aten::add", 10, "add", 15, 4)}));
        driver.showTab(&kGraphView);
        TimelineView& view = driver.timeline();
        const auto selected = [&] { return QString::fromStdString(driver.workspace().selection().title); };
        QCOMPARE(view.arrows().size(), 0U);
        driver.clickSlice(longestKernel(*view.timeline()));
        QCOMPARE(view.arrows().size(), 1U);
        driver.press(&view, Qt::Key_Right);
        QCOMPARE(selected(), "add");
        driver.press(&view, Qt::Key_BracketLeft);
        QCOMPARE(selected(), "cudaLaunchKernel");
        driver.press(&view, Qt::Key_Up);
        QCOMPARE(selected(), "aten::add");
        driver.find<QComboBox>("arrows")->setCurrentIndex(static_cast<int>(ArrowMode::All));
        driver.settle();
        QCOMPARE(view.arrows().size(), 2U);
        driver.click(view.viewport(), {8, view.topOf(view.canvas().layout.bands.back()) + 5});
        QVERIFY(view.boxOf(driver.workspace().selection().slice).isEmpty());
    }

    void theWheelZoomsAtThePointerAndBackUndoesIt()
    {
        const WindowDriver driver(false);
        driver.open("recorded/towers");
        driver.showTab(&kGraphView);
        TimelineView& view = driver.timeline();
        const TimeScale before = view.canvas().scale;
        const Ticks anchor = before.timeAt(500 - view.canvas().gutterPx);
        QWheelEvent wheel({500, 60}, {}, {}, {0, 600}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(view.viewport(), &wheel);
        QVERIFY(view.canvas().scale.ticksPerPx < before.ticksPerPx / 3);
        QVERIFY(std::abs(view.canvas().xOf(anchor) - 500) < 1);
        driver.press(&view, Qt::Key_D);
        QVERIFY(view.canvas().xOf(anchor) < 450);
        while (driver.workspace().zoom())
            driver.trigger("Back");
        QVERIFY(view.canvas().scale == before && driver.workspace().tab() == &kGraphView);
        driver.trigger("Forward");
        QVERIFY(view.canvas().scale.ticksPerPx < before.ticksPerPx);
    }

    void findCoversStepsThatAreNotShown()
    {
        const WindowDriver driver(false);
        driver.open("recorded/towers");
        driver.showTab(&kGraphView);
        driver.type("find", "TOWER_0/Conv2d_1a_3x3/relu");
        const QString count = driver.find<QLabel>("matchCount")->text();
        QCOMPARE(driver.timeline().timeline()->step.index, 0U);
        driver.trigger("Find Previous");
        QCOMPARE(driver.find<QLabel>("matchCount")->text(), count.section(' ', 0, 0) + " of " + count);
        QCOMPARE(driver.timeline().timeline()->step.index, 1U);
        driver.click(driver.find<OverviewStrip>(), driver.find<OverviewStrip>()->boxOf(StepId(0)).center().toPoint());
        QCOMPARE(driver.timeline().timeline()->step.index, 0U);
    }

    void theContextMenuWritesEscapedFilters()
    {
        const WindowDriver driver;
        driver.openContent(trace(
            {completeEvent("x", "a(1,2)", 0, 9), completeEvent("x", "in", 1, 2), completeEvent("x", "a1", 9, 1)}));
        driver.showTab(&kScopeView);
        const auto after = [&](const QString& action) {
            driver.clickRow("a(1,2)");
            driver.openContextMenu(driver.tree().viewport(), {5, 5});
            driver.trigger(action);
            const QString rows = outline(driver.report());
            driver.trigger("Back");
            return rows;
        };
        QCOMPARE(after("Hide"), "a(1,2)/in=2; a1=1");
        QCOMPARE(after("Hide Subtree"), "a1=1");
        QCOMPARE(after("Start Here"), "a(1,2)=9; >a(1,2)/in=2");
        QCOMPARE(driver.currentRowName(), "a(1,2)");
    }

    void theFlameGraphZoomsAndSelects()
    {
        const WindowDriver driver(false);
        driver.open("recorded/towers");
        driver.showTab(&kCodeView);
        driver.find<QCheckBox>("flame")->click();
        driver.settle();
        auto* flame = driver.find<FlameGraph>();
        const RowId forward = driver.report().children(Report::root()).at(1);
        const QImage picture = flame->viewport()->grab().toImage();
        const auto colourOf = [&](RowId row) {
            return picture.pixelColor(flame->boxOf(row).bottomRight().toPoint() - QPoint(4, 3)).name();
        };
        QCOMPARE(colourOf(RowId(1)), colors::quiet(Hue::Structure).name());
        QCOMPARE(colourOf(forward), colors::amount().name());
        driver.click(flame->viewport(), flame->boxOf(forward).center().toPoint());
        QCOMPARE(flame->boxOf(forward).width(), flame->viewport()->width());
        QCOMPARE(driver.workspace().selection().title, driver.report().name(forward));
        driver.find<QCheckBox>("bottom_up")->click();
        driver.settle();
        QVERIFY(driver.report().name(RowId(1)).starts_with("towers.py:20:conv"));
    }

    void oneActionGoesToTheMemoryPeak()
    {
        const WindowDriver driver(false);
        driver.open("traces/torch_transformer.pt.trace.json");
        driver.trigger("Memory Peak");
        QCOMPARE(driver.workspace().tab(), &kGraphView);
        EXPECT_HAS(driver.details(), QRegularExpression(R"(Live then.*\n[\d.]+[KM]B\n\w)"));
    }
};

QTEST_MAIN(LinkedViewsTest)
#include "linked_views_test.moc"
