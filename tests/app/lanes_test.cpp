#include "support/expect.h"
#include "support/window_driver.h"

#include "views/timeline/slice_colours.h"
#include "views/timeline/timeline_page.h"
#include "widgets/mark_strip.h"

#include <QApplication>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QToolButton>
#include <QTreeWidget>

using namespace opscope;
using namespace opscope::test;

namespace {

/// A step with a module on the main thread, a backward thread that the file lists first, and a replayed graph.
std::string sampleTrace()
{
    return trace({named("thread_name", 1, 2919752, "thread 2919752 (pt_autograd_0)"),
                  hostOp("aten::sum", 60, 20, "", 2919752), named("thread_name", 1, 1, "thread 1 (python)"),
                  stepMarker(1, 0, 200), pythonFrame("nn.Module: Linear_0", 5, 40),
                  hostOp("aten::mm", 10, 30, R"("Input Dims":[[5,16,16]])"), runtimeCall("cudaLaunchKernel", 12, 4, 1),
                  runtimeCall("cudaGraphLaunch", 50, 4, 2),
                  completeEvent("gpu_user_annotation", "forward", 20, 150, "", 7), kernel("gemm", 20, 60, 1),
                  kernel("replayed_softmax", 100, 20, 2), kernel("replayed_add", 130, 20, 2),
                  R"({"ph":"i","name":"checkpoint","pid":1,"tid":1,"ts":100})"});
}

class LanesDriver : public WindowDriver {
public:
    LanesDriver()
    {
        openContent(sampleTrace());
        showTab(&kGraphView);
    }

    QStringList titles() const
    {
        QStringList all;
        for (const Band& band : timeline().canvas().layout.bands) {
            if (band.track)
                all += QString::fromStdString(timeline().timeline()->tracks[band.track].title);
        }
        return all;
    }

    Band bandOf(std::string_view title) const
    {
        return *std::ranges::find_if(timeline().canvas().layout.bands, [&](const Band& band) {
            return band.track && timeline().timeline()->tracks[band.track].title == title;
        });
    }

    QPoint labelOf(std::string_view title) const { return {40, timeline().topOf(bandOf(title)) + 5}; }
    int xOf(int micros) const { return qRound(timeline().canvas().xOf(Ticks{micros} * 1000)); }

    SliceId sliceNamed(std::string_view name) const
    {
        SliceId slice(0);
        while (workspace().profile().name(slice) != name)
            ++slice.index;
        return slice;
    }

    void drag(QPoint from, QPoint to) const
    {
        QWidget* viewport = timeline().viewport();
        QTest::mousePress(viewport, Qt::LeftButton, {}, from);
        QMouseEvent move(QEvent::MouseMove, to, viewport->mapToGlobal(to), Qt::NoButton, Qt::LeftButton, {});
        QApplication::sendEvent(viewport, &move);
        QTest::mouseRelease(viewport, Qt::LeftButton, {}, to);
        settle();
    }

    void choose(std::string_view title, const QString& action) const
    {
        openContextMenu(timeline().viewport(), labelOf(title));
        trigger(action);
    }
};

const QStringList kTitles{"stream 7", "stream 7 annotations", "main (python)", "pt_autograd_0"};

} // namespace

/// Arranging the timeline's lanes, and areas, marks and Find on it.
class LanesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void lanesAreNamedOrderedAndFillTheHeight()
    {
        const LanesDriver driver;
        QCOMPARE(driver.titles(), kTitles);
        const Canvas& canvas = driver.timeline().canvas();
        QCOMPARE(canvas.timeline->tracks[driver.bandOf("stream 7").track].rows.size(), 1U);
        QVERIFY(driver.bandOf("stream 7").rowPx > canvas.rowPx);
        QVERIFY(canvas.layout.heightPx <= driver.timeline().viewport()->height());

        const InstantEvent* instant =
            driver.timeline().instantAt({driver.xOf(100), driver.labelOf("main (python)").y()});
        QCOMPARE(driver.workspace().profile().strings[instant->name], "checkpoint");
    }

    void anArrangementOutlastsAFilter()
    {
        const LanesDriver driver;
        driver.drag(driver.labelOf("pt_autograd_0"), driver.labelOf("main (python)"));
        driver.choose("stream 7", "Pin to the Top");
        driver.choose("stream 7 annotations", "Hide Lane");
        driver.type("hide_name_regexes", "replayed");
        QCOMPARE(driver.titles(), (QStringList{"stream 7", "pt_autograd_0", "main (python)"}));

        const Band main = driver.bandOf("main (python)");
        const QPoint edge(40, driver.timeline().topOf(main) + main.heightPx - 1);
        driver.drag(edge, edge + QPoint(0, 500));
        QVERIFY(driver.bandOf("main (python)").heightPx > main.heightPx + 400);
        driver.timeline().verticalScrollBar()->setValue(100);
        QCOMPARE(driver.timeline().verticalScrollBar()->value(), 100);
        QCOMPARE(driver.timeline().sliceAt({driver.xOf(50), 5}), driver.sliceNamed("gemm"));

        driver.click(driver.find<QToolButton>("hiddenLanes"));
        QCOMPARE(driver.titles().size(), 4);
        driver.choose("stream 7", "Reset Lanes");
        QCOMPARE(driver.titles(), kTitles);
    }

    void anAreaListsWhatIsInsideIt()
    {
        const LanesDriver driver;
        const int y = driver.labelOf("stream 7").y();
        driver.drag({driver.xOf(10), y}, {driver.xOf(125), y + 3});
        QCOMPARE(driver.window->currentPage().textToCopy(),
                 "Name\tSelf\tTotal\tCount\tMean\tLongest\ngemm\t60us\t60us\t1\t60us\t60us\nreplayed_"
                 "softmax\t20us\t20us\t1\t20us\t20us\n");

        // A slice counts only inside the area, and its self time leaves out the slices below it.
        const Area cut{{14'000, 30'000}, {driver.bandOf("main (python)").track}};
        const AreaRow top = contentOf(*driver.timeline().timeline(), cut, Progress()).rows.front();
        QCOMPARE(std::tuple(top.name, top.totalMicros, top.selfMicros),
                 std::tuple(std::string("aten::mm"), 16.0, 14.0));

        driver.click(driver.find<QToolButton>("Count only this time"));
        QVERIFY(driver.workspace().options().timeRange && !driver.find<QTreeWidget>("area")->isVisible());
    }

    void aMarkIsNamedAndFoundAgain()
    {
        const LanesDriver driver;
        driver.clickSlice(driver.sliceNamed("replayed_add"));
        driver.press(&driver.timeline(), Qt::Key_M);
        driver.type("markName", "R&D");
        driver.press(driver.find<QLineEdit>("markName"), Qt::Key_Return);
        QVERIFY(driver.timeline().hasFocus());
        driver.showTab(&kOpView);
        driver.triggerIn("Marks", "RD");
        QCOMPARE(driver.workspace().tab(), &kOpView);
        QVERIFY(std::abs(driver.workspace().zoom()->origin - 120'000) < 1000);
    }

    void marksAndLanesOutlastAReloadAndOtherSteps()
    {
        const LanesDriver driver;
        driver.clickSlice(driver.sliceNamed("replayed_add"));
        driver.press(&driver.timeline(), Qt::Key_M);
        driver.press(driver.find<QLineEdit>("markName"), Qt::Key_Return);
        driver.choose("stream 7", "Pin to the Top");
        driver.choose("pt_autograd_0", "Hide Lane");
        const std::vector<TimeMark> marks = driver.workspace().state().marks;
        QCOMPARE(marks.size(), 1U);

        // The file now opens with another thread, so every lane has another id.
        std::string longer = sampleTrace();
        longer.insert(longer.find('[') + 1, hostOp("aten::relu", 70, 5, "", 5) + ",");
        writeTo(driver.folder.filePath("input.json"), longer);
        const auto isAllKept = [&] {
            return driver.workspace().state().marks == marks && driver.find<MarkStrip>()->isVisible() &&
                   driver.titles().front() == "stream 7" && !driver.titles().contains("pt_autograd_0");
        };
        driver.trigger("Reload");
        QCOMPARE(driver.titles().size(), 4);
        QVERIFY(isAllKept());
        driver.window->document().useAsStep("aten::mm");
        driver.settle();
        QCOMPARE(driver.workspace().profile().steps.source.marker, "aten::mm");
        driver.trigger("Use the Recording's Own Steps");
        QVERIFY(isAllKept());

        driver.openContent(sampleTrace(), "another.json");
        driver.showTab(&kGraphView);
        QVERIFY(driver.workspace().state().marks.empty());
        QCOMPARE(driver.titles(), kTitles);
    }

    void aDeviceFoldsThoughTheFilterHidesTheSelectedSlice()
    {
        const LanesDriver driver;
        driver.clickSlice(driver.sliceNamed("replayed_add"));
        driver.type("hide_name_regexes", "replayed_add");
        driver.press(&driver.timeline(), Qt::Key_C);
        QCOMPARE(driver.titles(), kTitles.mid(2));
    }

    void findCoversArgumentsAndRevealsItsMatch()
    {
        const LanesDriver driver;
        const auto count = [&] { return driver.find<QLabel>("matchCount")->text(); };
        driver.type("find", "[5, 16");
        QCOMPARE(count(), "1 slice");
        driver.type("find", "Input Dims");
        QCOMPARE(count(), "0 slices");
        driver.type("find", "replayed");
        QCOMPARE(count(), "2 slices");
        driver.workspace().apply({"set", "-time_range", "125:200"});
        driver.settle();
        QCOMPARE(count(), "1 slice in the range");

        driver.choose("stream 7", "Hide Lane");
        driver.type("hide_name_regexes", "replayed");
        driver.press(driver.find<QLineEdit>("find"), Qt::Key_Return);
        QCOMPARE(driver.workspace().selection().title, "replayed_add");
        QVERIFY(!driver.timeline().boxOf(driver.workspace().selection().slice).isEmpty());
        QVERIFY(driver.timeline().hasFocus());
    }

    void keysReturnToTheTimeline()
    {
        const LanesDriver driver;
        driver.clickSlice(driver.sliceNamed("gemm"));
        auto* field = driver.find<QLineEdit>("show_name_regexes");
        field->setFocus();
        driver.press(field, Qt::Key_Return);
        driver.press(QApplication::focusWidget(), Qt::Key_C);
        QCOMPARE(driver.titles(), kTitles.mid(2));
        driver.press(QApplication::focusWidget(), Qt::Key_C);
        QCOMPARE(driver.titles(), kTitles);
    }

    void replayedKernelsHaveColoursOfTheirOwn()
    {
        const LanesDriver driver;
        SliceColours colours;
        colours.reset(ColourBy::Op);
        const auto colourOf = [&](const char* name) {
            return colours.of(*driver.timeline().timeline(), driver.sliceNamed(name));
        };
        QVERIFY(colourOf("replayed_add") != colourOf("replayed_softmax"));
        colours.reset(ColourBy::Scope);
        QVERIFY(colourOf("gemm") == colourOf("aten::mm") && colourOf("gemm") != colourOf("aten::sum"));
        colours.reset(ColourBy::Work);
        QVERIFY(colourOf("gemm") != colourOf("aten::mm"));
    }

    void aModuleShowsItsDeviceTimeAndLeadsToItsScope()
    {
        const LanesDriver driver;
        driver.clickSlice(driver.sliceNamed("aten::mm"));
        EXPECT_HAS(driver.details(), "[[5, 16, 16]]");
        driver.clickSlice(driver.sliceNamed("nn.Module: Linear_0"));
        EXPECT_HAS(driver.details(), "Device time\n60us");
        driver.openContextMenu(driver.timeline().viewport(),
                               driver.timeline().boxOf(driver.workspace().selection().slice).center().toPoint());
        driver.trigger("Show in Scope");
        QCOMPARE(driver.currentRowName(), "Linear_0");
    }
};

QTEST_MAIN(LanesTest)
#include "lanes_test.moc"
