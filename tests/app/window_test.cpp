#include "support/expect.h"
#include "support/simulated_gpu.h"
#include "support/window_driver.h"

#include "readers/device_file.h"
#include "views/summary/summary_page.h"
#include "views/timeline/baseline_lanes.h"
#include "widgets/charts.h"
#include "widgets/cost_bar_delegate.h"
#include "widgets/theme.h"
#include "window/editor.h"
#include "window/settings.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QInputDialog>
#include <QJsonDocument>
#include <QJsonValue>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>
#include <QSettings>
#include <QToolButton>

#include <random>

using namespace opscope;
using namespace opscope::test;

namespace {

QString path(const std::string& fixtureName)
{
    return QString::fromStdString(fixture(fixtureName));
}

} // namespace

/// Opening, filtering, exporting and remembering, in the real window.
class WindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void theWelcomePageOpensASample()
    {
        const WindowDriver driver;
        const auto samples = driver.window->findChildren<QPushButton*>("card");
        QCOMPARE(samples.size(), 4);
        EXPECT_HAS(samples[0]->text(), "simulated");
        driver.click(samples[0]);
        EXPECT_HAS(driver.window->windowTitle(), "simulated-h100");
        EXPECT_HAS(driver.find<QLabel>("recording")->text(), "H100");
        QCOMPARE(driver.window->findChildren<QWidget*>("finding").size(), 3);
        QCOMPARE(driver.workspace().tab(), kSummaryTab);
    }

    void filesOpenByDialogByDropAndByEvent()
    {
        const WindowDriver driver;
        driver.trigger("Open");
        driver.chooseFile(path("odd/clean.json"));
        EXPECT_HAS(driver.window->windowTitle(), "clean.json");
        driver.showTab(&kGraphView);
        driver.drop({path("odd/begin_end.json")}, &driver.timeline());
        EXPECT_HAS(driver.window->windowTitle(), "begin_end.json");
        driver.drop({path("odd/clean.json")}, driver.find<QLineEdit>("show_name_regexes"));
        EXPECT_HAS(driver.window->windowTitle(), "clean.json");
        QFileOpenEvent event(path("odd/windows_path.json"));
        QApplication::sendEvent(qApp, &event);
        driver.settle();
        QCOMPARE(driver.banner("notes"), "");
        driver.click(driver.find<QAbstractButton>("showNotes"));
        EXPECT_HAS(driver.banner("notes"), "backslashes");
    }

    void droppedPartsJoinTheOpenGraph()
    {
        const WindowDriver driver;
        driver.openContent(contentOf(fixture("recorded/mlp/graph.pbtxt")), "graph.pbtxt");
        driver.showTab(&kCodeView);
        EXPECT_HAS(driver.find<QLabel>("emptyMessage")->text(), "tfprof_log");
        driver.drop({path("recorded/mlp/run_meta_0"), path("recorded/mlp/tfprof_log")}, driver.window.get());
        QCOMPARE(driver.workspace().profile().files.size(), 3U);
        QVERIFY(driver.tree().isVisible() && driver.report().total(Report::root()).ran());
    }

    void aDroppedCheckpointGivesValuesInDetails()
    {
        const WindowDriver driver;
        driver.open("checkpoint/graph.pbtxt");
        driver.drop({path("checkpoint/model.index")}, driver.window.get());
        driver.showTab(&kScopeView);
        driver.clickRow("words");
        EXPECT_HAS(driver.details(), "['a' '<b>c");
    }

    void repeatsAreOneRowThatSelectsThemAll()
    {
        const WindowDriver driver;
        driver.openContent(trace({completeEvent("x", "layer_0", 0, 10), completeEvent("x", "layer_1", 10, 30)}));
        driver.showTab(&kScopeView);
        QCOMPARE(outline(driver.report()), "layer_*=40; >layer_1=30; >layer_0=10");
        EXPECT_HAS(driver.tree().model()->index(0, 0).data(CostBarDelegate::kRemarkRole).toString(), "2");
        driver.clickRow("layer_*");
        EXPECT_HAS(driver.details(), "Time\n40us");
    }

    void onePartBringsItsCompanions()
    {
        const WindowDriver driver;
        driver.open("recorded/loop/run_meta_1");
        EXPECT_HAS(driver.banner("messages"), "graph.pbtxt.gz, tfprof_log.gz");
        QCOMPARE(driver.workspace().profile().steps.size(), 1U);
    }

    void aFolderOfSeveralOffersAList()
    {
        const WindowDriver driver;
        driver.open("traces");
        auto* list = driver.find<QListWidget>();
        list->setCurrentItem(list->findItems("onnx", Qt::MatchStartsWith).at(0));
        qobject_cast<QDialog*>(list->window())->accept();
        driver.settle();
        QCOMPARE(driver.workspace().profile().producer, "ONNX Runtime");
    }

    void aReportOfNsightOffersToRunItsExport()
    {
        const WindowDriver driver;
        driver.openContent("NVIDIA Tegra Profiler Report", "run.nsys-rep");
        EXPECT_HAS(driver.banner("messages"), "nsys export --type sqlite");

        // The stand-in copies a simulated export to the path after --output.
        writeTo(driver.folder.filePath("made"), contentOf(fixture("databases/nsight.sqlite")));
        writeTo(driver.folder.filePath("nsys"), "#!/bin/sh\ncp \"$(dirname \"$0\")/made\" \"$5\"\n");
        QFile::setPermissions(driver.folder.filePath("nsys"), QFile::ReadOwner | QFile::ExeOwner);
        const QByteArray path = qgetenv("PATH");
        const auto restorePath = qScopeGuard([&] { qputenv("PATH", path); });
        qputenv("PATH", driver.folder.path().toUtf8() + ":" + path);
        driver.window->open({driver.folder.filePath("run.nsys-rep")});
        driver.settle();
        for (QPushButton* button : driver.window->findChildren<QPushButton*>()) {
            if (button->text() == "Run nsys export")
                driver.click(button);
        }
        EXPECT_HAS(driver.window->windowTitle(), "run.sqlite");
    }

    void aFailedOrCancelledLoadKeepsTheProfile()
    {
        const WindowDriver driver;
        driver.open("odd/clean.json");
        const IndexPtr open = driver.workspace().index();
        driver.open("odd/picture.png");
        EXPECT_HAS(driver.banner("messages"), "picture.png: it is not a profile");
        driver.window->open({path("recorded/seq2seq")});
        driver.find<QAbstractButton>("cancelLoad")->click();
        driver.settle();
        QVERIFY(driver.workspace().index() == open);
    }

    void typingFiltersAndABadRegexKeepsTheRows()
    {
        const WindowDriver driver;
        driver.open("recorded/mlp");
        driver.showTab(&kOpView);
        driver.type("show_name_regexes", "MatMul");
        QCOMPARE(driver.tree().model()->rowCount(), 1);
        EXPECT_HAS(driver.find<QLabel>("command")->text(), "-show_name_regexes '.*MatMul.*'");
        QTest::keyClicks(driver.find<QLineEdit>("show_name_regexes"), "(");
        driver.settle();
        EXPECT_HAS(driver.find<QLabel>("filterProblem")->text(), "missing )");
        QCOMPARE(driver.tree().model()->rowCount(), 1);
        driver.click(driver.find<QToolButton>("reset"));
        QVERIFY(driver.tree().model()->rowCount() > 10 && !driver.find<QLabel>("filterProblem")->isVisible());
        driver.type("min_micros", "2 s");
        EXPECT_HAS(driver.find<QLabel>("emptyMessage")->text(), "No row passes");
    }

    void aHeaderSortsBothWays()
    {
        const WindowDriver driver;
        driver.openContent(
            trace({completeEvent("x", "b", 0, 9), completeEvent("x", "a", 9, 1), completeEvent("x", "c", 10, 5)}));
        driver.showTab(&kScopeView);
        QCOMPARE(outline(driver.report()), "b=9; c=5; a=1");
        driver.click(driver.tree().header()->viewport(), {30, 5});
        QCOMPARE(outline(driver.report()), "a=1; b=9; c=5");
        QVERIFY(driver.tree().header()->isSortIndicatorShown());
        QCOMPARE(driver.tree().header()->sortIndicatorSection(), 0);
        driver.click(driver.tree().header()->viewport(), {30, 5});
        QCOMPARE(driver.tree().model()->index(0, 0).data().toString(), "c");
        driver.clickRow("b");
        driver.trigger("Copy Rows");
        EXPECT_HAS(QApplication::clipboard()->text(), "Scope\tWall\tOwn wall\nb\t9us\t9us\n");
    }

    void longListsComeInParts()
    {
        const WindowDriver driver;
        std::vector<std::string> events;
        for (int i = 0; i < 2100; ++i)
            events.push_back(completeEvent("x", std::to_string(i) + "th", i, 1));
        driver.openContent(trace(events));
        driver.showTab(&kScopeView);
        const QModelIndex more = driver.tree().model()->index(2000, 0);
        QCOMPARE(more.data().toString(), "Show more (100 left)");
        driver.tree().setCurrentIndex(more);
        driver.press(&driver.tree(), Qt::Key_Return);
        QCOMPARE(driver.tree().model()->rowCount(), 2100);
    }

    void theAsteriskExpandsALongList()
    {
        const WindowDriver driver(false);
        std::vector<std::string> events{completeEvent("x", "all", 0, 3000)};
        for (int i = 0; i < 2100; ++i)
            events.push_back(completeEvent("x", std::to_string(i) + "th", i, 1));
        driver.openContent(trace(events));
        driver.showTab(&kScopeView);
        driver.clickRow("all");
        driver.tree().collapseAll();
        driver.press(&driver.tree(), Qt::Key_Asterisk);
        QVERIFY(driver.tree().isExpanded(driver.tree().model()->index(0, 0)));
    }

    void theRowsEqualThoseOfTheCopiedCommand()
    {
        const WindowDriver driver(false);
        driver.open("recorded/towers");
        std::mt19937 random(5);
        for (int round = 0; round < 9; ++round) {
            driver.showTab(views()[static_cast<std::size_t>(round % 3)]);
            driver.type("hide_name_regexes", QString(QChar('a' + static_cast<int>(random() % 26))) + "d");
            driver.type("min_micros", QString::number(random() % 30));
            driver.type("max_depth", QString::number(2 + random() % 8));
            driver.trigger("Copy Command Line");
            const QJsonDocument printed = QJsonDocument::fromJson(
                runShell("$OPSCOPE" + QApplication::clipboard()->text().mid(7) + " -output json").out);
            int position = 0;
            const Report& report = driver.report();
            for (const RowId row : report.rows.ids()) {
                if (report.view == &kOpView && report.rows[row].depth > 1)
                    continue;
                QCOMPARE(printed["rows"][position]["name"].toString(), QString::fromStdString(report.name(row)));
                QCOMPARE(printed["rows"][position++]["total_exec_micros"].toDouble(),
                         report.value(report.total(row), Figure::Time));
            }
            QVERIFY(printed["rows"][position].isUndefined());
        }
    }

    void optionsOnTheCommandLineReachTheWindow()
    {
        const WindowDriver driver;
        driver.window->start(parseCommand({fixture("odd/clean.json"), "-max_depth", "10", "-fold_library=false"}));
        driver.settle();
        QCOMPARE(driver.workspace().options().maxDepth, 10);
        QVERIFY(!driver.workspace().options().foldLibrary);
        QCOMPARE(driver.workspace().options().orderBy, "wall_micros");
    }

    void aPastedCommandSetsTabAndFilter()
    {
        const WindowDriver driver;
        driver.open("recorded/mlp");
        QApplication::clipboard()->setText("tfprof> scope -min_micros 1ms -hide_name_regexes 'a b' -step 1");
        driver.trigger("Paste Command");
        QCOMPARE(driver.workspace().tab(), &kScopeView);
        QCOMPARE(driver.find<QLineEdit>("min_micros")->text(), "1000");
        QCOMPARE(driver.find<QLineEdit>("hide_name_regexes")->text(), "a b");
        QCOMPARE(driver.find<QComboBox>("step")->currentText(), "Step 1");
    }

    void exportsGoThroughTheMenu()
    {
        const WindowDriver driver;
        driver.open("recorded/towers");
        const auto exported = [&](const QString& action, const QString& name) {
            driver.trigger(action);
            driver.chooseFile(driver.folder.filePath(name));
            return contentOf(driver.folder.filePath(name).toStdString());
        };
        driver.showTab(&kGraphView);
        driver.type("show_name_regexes", "Conv2d_1a");
        QCOMPARE(openBytes(exported("Export Timeline JSON", "t.json"))->profile().slices.size(),
                 driver.timeline().timeline()->sliceCount);
        QVERIFY(exported("PNG of the View", "p.png").starts_with("\x89PNG"));
        driver.showTab(&kCodeView);
        QVERIFY(exported("Text Report", "r.txt").find("\n\nnode name |") != std::string::npos);
        QVERIFY(exported("CSV", "r.csv").starts_with("name,depth,"));
        QVERIFY(exported("JSON", "r.json").starts_with(R"({"view":"code")"));
        QVERIFY(exported("pprof of the Code View", "r.gz").find("microseconds") != std::string::npos);
        QCOMPARE(openBytes(exported("Save As", "s.tfprof"))->profile().ops.size(),
                 driver.workspace().profile().ops.size());
    }

    void aChangedFileOffersAReload()
    {
        const WindowDriver driver;
        driver.openContent(trace({completeEvent("x", "a", 0, 1)}));
        driver.showTab(&kScopeView);
        writeTo(driver.folder.filePath("input.json"), trace({completeEvent("x", "a", 0, 7)}));
        QTRY_VERIFY_WITH_TIMEOUT(driver.banner("messages").contains("changed on disk"), 30'000);
        driver.click(driver.find<QWidget>("messages")->findChild<QPushButton*>("offer"));
        QCOMPARE(outline(driver.report()), "a=7");
    }

    void habitsOutliveTheWindow()
    {
        WindowDriver driver;
        driver.open("recorded/mlp");
        driver.showTab(&kScopeView);
        driver.type("min_micros", "12");
        driver.triggerIn("Named Filters", "Save This");
        driver.find<QInputDialog>()->setTextValue("slow / <all>");
        driver.find<QInputDialog>()->accept();
        QVERIFY(!driver.showsColumn("op_types"));
        driver.toggleColumn("Op types");
        driver.trigger("Dark");
        QVERIFY(colors::isDark());
        driver.restart();
        driver.triggerIn("Open Recent", "mlp");
        driver.trigger("Reset Filter");
        driver.triggerIn("Named Filters", "slow / <all>");
        QCOMPARE(driver.find<QLineEdit>("min_micros")->text(), "12");
        QVERIFY(driver.showsColumn("op_types"));
        const QSettings stored(driver.folder.filePath("opscope/opscope.ini"), QSettings::IniFormat);
        QCOMPARE(stored.value("version").toInt(), 1);
        QCOMPARE(stored.value("v1/theme").toString(), "dark");
    }

    void settingsThatAnEarlierReleaseWroteOpenWhole()
    {
        WindowDriver driver;
        driver.window.reset();
        const QString file = Settings().fileName();
        writeTo(file, contentOf(fixture("stored/settings_v1.ini")));
        driver.restart();
        QCOMPARE(Settings().recent(), QList<QStringList>{{"/data/towers-simulated-gpus.tfprof.gz"}});
        QCOMPARE(Settings().value("theme").toString(), "dark");
        driver.open("recorded/mlp");
        driver.showTab(&kScopeView);
        QVERIFY(driver.showsColumn("op_types"));
        driver.triggerIn("Named Filters", "convolutions");
        QCOMPARE(driver.workspace().options().showNames, Regexes{".*conv.*"});
    }

    void settingsAndDevicesOfTheSecondReleaseOpenWhole()
    {
        WindowDriver driver;
        driver.window.reset();
        writeTo(Settings().fileName(), contentOf(fixture("stored/settings_v1_r2.ini")));
        const QFileInfo devices(QString::fromStdString(userDevicesPath()));
        QVERIFY(devices.dir().mkpath("."));
        writeTo(devices.filePath(), contentOf(fixture("stored/devices_v1_r2.json")));
        driver.restart();
        QCOMPARE(Settings().recent(), QList<QStringList>{{"/data/simulated.json"}});
        driver.openContent(stepOnGpu({{"aten::mm", "[[1000,1000],[1000,1000]]", 20, "c10::Half"}}));
        // The op does 100 TFLOP/s, and the stored table lowers the peak to 500.
        QCOMPARE(driver.find<SummaryPage>()->summary()->peaks.devices->front().peaks[NumberType::Fp16], 500.0);
        driver.showTab(&kKernelsView);
        QCOMPARE(driver.report().figures.valuesOf(measureWithKey("peak_share"))->whole[ViewTree::root()], 0.2);
        QVERIFY(!driver.showsColumn("wall_micros"));
        driver.triggerIn("Named Filters", "matmuls");
        QCOMPARE(driver.workspace().options().showNames, Regexes{".*gemm.*"});
    }

    void theSummaryLeadsToStepsAndEvidence()
    {
        const WindowDriver driver;
        driver.open("recorded/towers");
        driver.click(driver.find<BarChart>(), driver.find<BarChart>()->columnOf(1).center().toPoint());
        QCOMPARE(driver.find<SummaryPage>()->summary()->period, "step 1");
        driver.click(driver.find<QAbstractButton>("showEvidence"));
        QCOMPARE(driver.workspace().tab(), &kOpView);
        QCOMPARE(driver.currentRowName(), "Conv2DBackpropFilter");
        QCOMPARE(driver.report().period, "step 1");
    }

    void comparingAddsColumnsAndOpensTheChange()
    {
        const WindowDriver driver(false);
        driver.open("traces/torch_transformer_slow.pt.trace.json");
        driver.showTab(&kScopeView);
        driver.trigger("Compare With");
        driver.chooseFile(path("traces/torch_transformer.pt.trace.json"));
        EXPECT_HAS(driver.find<QLabel>("sideBySide")->text(), "Wall time");
        driver.showTab(&kScopeView);
        for (const std::string pass : {"", "backward/"}) {
            const RowId layer =
                rowNamed(driver.report(), pass + "forward/Transformer_0/Sequential_0/Block_1/FeedForward_1");
            QVERIFY(driver.tree().visualRect(driver.tree().reportModel().reach(layer)).isValid());
        }
        EXPECT_HAS(driver.tree().selectedText(), "Wall change");
        driver.triggerIn("Compare Within", "against Step 4");
        QCOMPARE(driver.report().baselinePeriod, "step 4");
        driver.trigger("Stop Comparing");
        QVERIFY(!driver.report().baseline);
    }

    void theBaselinesTimelineFollowsTheRecordings()
    {
        const WindowDriver driver(false);
        driver.open("traces/torch_transformer.pt.trace.json");
        driver.trigger("Compare With");
        driver.chooseFile(path("traces/torch_transformer_slow.pt.trace.json"));
        driver.showTab(&kGraphView);
        const TimelineView& baseline = driver.find<BaselineLanes>()->view();
        const auto stepStartPx = [](const TimelineView& view, std::size_t step) {
            const Step& shown = view.timeline()->profile().steps[StepId(step)];
            return qRound(view.canvas().xOf(view.timeline()->step ? shown.extent.start : shown.window.start));
        };
        QVERIFY(baseline.isVisible());
        QCOMPARE(stepStartPx(baseline, baseline.timeline()->homeStep.index),
                 stepStartPx(driver.timeline(), driver.timeline().timeline()->homeStep.index));

        driver.workspace().chooseStep(StepId(2));
        driver.settle();
        driver.press(&driver.timeline(), Qt::Key_W);
        QCOMPARE(baseline.canvas().scale.ticksPerPx, driver.timeline().canvas().scale.ticksPerPx);
        QCOMPARE(stepStartPx(baseline, 2), stepStartPx(driver.timeline(), 2));

        driver.click(driver.find<QCheckBox>("showsBaseline"), {8, 8});
        QVERIFY(!baseline.isVisible());
        QCOMPARE(driver.timeline().timeline()->spareTicks, 0);
    }

    void markupInNamesStaysText()
    {
        const WindowDriver driver;
        const std::string name = "<b>x</b> %1 &amp;";
        driver.openContent(trace({completeEvent("x", name, 0, 9, R"("<i>":"<img src=a>")"),
                                  completeEvent("x", std::string(10'000, 'k'), 9, 1)}));
        driver.showTab(&kGraphView);
        driver.clickSlice(SliceId(0));
        EXPECT_HAS(driver.details(), name.c_str());
        EXPECT_HAS(driver.details(), "<img src=a>");
        driver.showTab(&kOpView);
        EXPECT_HAS(driver.tree().model()->index(0, 0).data(Qt::ToolTipRole).toString(), "&lt;b&gt;");
        QVERIFY(driver.tree().model()->index(1, 0).data(Qt::ToolTipRole).toString().size() < 1000);
        QCOMPARE(editorCommand("edit +%l", "/a/$(b) %l;c.py", 7), (QStringList{"edit", "+7", "/a/$(b) %l;c.py"}));
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
