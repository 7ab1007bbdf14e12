#include "support/expect.h"
#include "support/window_driver.h"

#include "widgets/labels.h"
#include "widgets/query_editor.h"
#include "window/exporter.h"
#include "window/file_watch.h"
#include "window/settings.h"

#include <QAbstractButton>
#include <QDockWidget>
#include <QInputDialog>
#include <QMessageBox>
#include <QSignalSpy>
#include <QTabBar>
#include <QToolButton>

#include <QComboBox>
#include <sys/stat.h>
#include <thread>

using namespace opscope;
using namespace opscope::test;

namespace {

QStringList visibleTabs(const WindowDriver& driver)
{
    const auto* bar = driver.window->findChild<QTabBar*>("tabs");
    QStringList titles;
    for (int i = 0; i < bar->count(); ++i) {
        if (bar->isTabVisible(i))
            titles += bar->tabText(i);
    }
    return titles;
}

void compareWith(const WindowDriver& driver, const std::string& content)
{
    writeTo(driver.folder.filePath("before.json"), content);
    driver.window->open({driver.folder.filePath("before.json")}, Document::Intent::Compare);
    driver.settle();
}

/// Puts an ssh on the path until the result goes. It runs the shell here, with the driver's folder as the home folder,
/// or hangs for the host `silent`. `remote_test.py` has the real one.
auto useMockSsh(const WindowDriver& driver)
{
    const QString ssh = driver.folder.filePath("ssh");
    writeTo(ssh, "#!/bin/sh\ncase $* in *silent*) exec sleep 600;; esac\ncd \"${0%/*}\" && exec sh\n");
    QFile::setPermissions(ssh, QFile::ReadOwner | QFile::ExeOwner);
    const QByteArray usual = qgetenv("PATH");
    qputenv("PATH", driver.folder.path().toUtf8() + ":" + usual);
    return qScopeGuard([usual] { qputenv("PATH", usual); });
}

} // namespace

/// The window as a whole: which parts show, the files behind it, and what it sends.
class DocumentTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aRemoteRecordingOpensFromTheMenuAndCanBeCancelled()
    {
        WindowDriver driver;
        const auto ssh = useMockSsh(driver);
        const QString name = "node:" + driver.folder.filePath("run.json");
        writeTo(driver.folder.filePath("run.json"), trace({launch("aten::mm", 0, "gemm", 5, 40)}));

        driver.trigger("Open Remote");
        driver.window->findChild<QInputDialog*>()->setTextValue(name + " ");
        driver.window->findChild<QInputDialog*>()->accept();
        driver.settle();
        QCOMPARE(driver.window->windowTitle(), "run.json - opscope");
        QCOMPARE(driver.workspace().profile().files, std::vector{name.toStdString()});
        EXPECT_HAS(driver.window->commandLine(), " " + name);
        driver.window->open({name}, Document::Intent::Compare);
        driver.settle();
        driver.showTab(&kKernelsView);

        LatestTask& task = driver.window->document().task();
        driver.window->open({"silent:run.json"});
        QTRY_COMPARE(QString(task.progress()->phase()), Progress::kConnecting);
        task.cancel();
        driver.settle();
        QCOMPARE(driver.window->windowTitle(), "run.json against run.json - opscope");

        driver.restart();
        driver.triggerIn("Open Recent", "run.json");
        QCOMPARE(driver.workspace().tab(), &kKernelsView);
        QVERIFY(driver.workspace().baseline());

        // A workspace from someone else connects to no host.
        QVERIFY(QFile::copy(driver.folder.filePath("run.json"), driver.folder.filePath("state/other.json")));
        const QString sent = R"({"opscope_workspace": 1, "recording": {"paths": ["node:%1/other.json"]}})";
        driver.openContent(sent.arg(driver.folder.filePath("state")).toStdString(), "sent.opscope");
        EXPECT_HAS(driver.banner("messages"), "was not found");
    }

    void aStoredRemoteRecordingReopensAtItsQuery()
    {
        WindowDriver driver;
        const auto ssh = useMockSsh(driver);
        const QDir folder(driver.folder.path());
        QVERIFY(folder.mkpath("runs") && folder.mkpath("state/opscope/workspaces-v1"));
        writeTo(folder.filePath("runs/trace.json.gz"), trace({launch("aten::mm", 0, "gemm", 5, 40)}));
        driver.window.reset();
        writeTo(Settings().fileName(), contentOf(fixture("stored/settings_v1_r4.ini")));
        writeTo(folder.filePath("state/opscope/workspaces-v1/trace.json.gz-9b12d776e034ee2c.opscope"),
                contentOf(fixture("stored/workspace_v1_r2.opscope")));
        driver.restart();

        const QString query = "select 'kept', count(*) from kernel";
        QCOMPARE(Settings().queries(), QStringList{query});
        driver.triggerIn("Open Recent", "trace.json.gz");
        QCOMPARE(driver.workspace().tab(), kSqlTab);
        QCOMPARE(driver.find<QueryEditor>()->toPlainText(), query);
        driver.trigger("Open Remote");
        QCOMPARE(driver.window->findChild<QInputDialog*>()->textValue(), "gpu7:runs/trace.json.gz");
    }

    void onlyWhatTheRecordingFillsIsShown()
    {
        const WindowDriver driver;
        driver.openContent(trace({launch("aten::mm", 0, "gemm", 5, 40)}));
        QCOMPARE(visibleTabs(driver), (QStringList{"Summary", "Op", "Scope", "Graph", "Kernels", "SQL"}));
        driver.showTab(&kCodeView);
        QVERIFY(visibleTabs(driver).contains("Code") && driver.window->currentPage().isVisible());

        driver.showTab(&kOpView);
        QVERIFY(!visibleTabs(driver).contains("Code"));
        const auto* details = driver.window->findChild<QDockWidget*>("detailsDock");
        QVERIFY(!details->isVisible());
        driver.clickRow("aten::mm");
        QVERIFY(details->isVisible());
    }

    void deepRowsKeepTheirNames()
    {
        constexpr int kDepth = 150;
        std::vector<std::string> events;
        for (int level = 0; level < kDepth; ++level) {
            events.push_back(completeEvent("user_annotation",
                                           "level" + std::string(1, static_cast<char>('a' + level % 26)), level,
                                           1000 - 2 * level));
        }
        events.push_back(hostOp("aten::mm", 200, 50));
        const WindowDriver driver(false);
        driver.openContent(trace(events));
        driver.showTab(&kOpView);
        driver.clickRow("aten::mm");
        driver.showTab(&kScopeView);
        const auto roomForNamePx = [&] { return driver.tree().visualRect(driver.tree().currentIndex()).width(); };
        QVERIFY(driver.currentRowName().endsWith("/aten::mm"));
        QVERIFY(roomForNamePx() > 100);

        auto* up = driver.find<QToolButton>("higherLevels");
        for (int clicks = 0; up->isVisible(); ++clicks) {
            driver.click(up);
            QVERIFY(clicks < kDepth && roomForNamePx() > 100);
        }
        QCOMPARE(driver.tree().topRow(), Report::root());
    }

    void wordsBetweenBarsMatchAnywhere()
    {
        const WindowDriver driver;
        driver.openContent(
            trace({hostOp("nccl:all_reduce", 0, 5), hostOp("record_param_comms", 10, 5), hostOp("aten::mm", 20, 5)}));
        driver.showTab(&kOpView);
        driver.type("show_name_regexes", "nccl|comms");
        QCOMPARE(driver.tree().model()->rowCount(), 2);
    }

    void aReloadCoversTheBaseline()
    {
        const WindowDriver driver;
        driver.openContent(trace({hostOp("a", 0, 30)}));
        compareWith(driver, trace({hostOp("a", 0, 10)}));
        EXPECT_HAS(driver.find<ElidedLabel>("command")->text(), "--baseline=");
        writeTo(driver.folder.filePath("before.json"), trace({hostOp("a", 0, 20)}));
        QTRY_COMPARE(driver.banner("messages"), "before.json has changed on disk.");
        driver.trigger("Reload");
        driver.showTab(&kOpView);
        QCOMPARE(driver.report().baselineMicros(Report::root()), 20);

        writeTo(driver.folder.filePath("before.json"), "damaged");
        driver.trigger("Reload");
        QCOMPARE(driver.report().baselineMicros(Report::root()), 20);
    }

    void aFileMayChangeDuringItsLoadOrComeBack()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("a.json");
        FileWatch watch(nullptr);
        QSignalSpy changes(&watch, &FileWatch::changed);
        writeTo(path, "written during the load");
        watch.watch({path.toStdString()}, QDateTime::currentDateTimeUtc().addSecs(-5));
        QTRY_COMPARE(changes.size(), 1);

        QFile::remove(path);
        QVERIFY(!changes.wait(1000));
        writeTo(path, "back");
        QTRY_COMPARE(changes.size(), 2);
    }

    void quittingDuringAnExportAsksFirst()
    {
        const WindowDriver driver;
        driver.window->exporter().task().start(
            [](Progress& progress) {
                while (!progress.stopped())
                    std::this_thread::sleep_for(std::chrono::milliseconds(5));
                return 0;
            },
            [](int) {});
        QVERIFY(!driver.window->close());
        for (QAbstractButton* button : driver.window->findChild<QMessageBox*>()->buttons()) {
            if (button->text() == "Quit Anyway")
                button->click();
        }
        QTRY_VERIFY(!driver.window->isVisible());
    }

    void aLongLoadShowsItsNameAndCanBeCancelled()
    {
        const WindowDriver driver;
        driver.open("odd/clean.json");
        const QString pipe = driver.folder.filePath("<b>slow.json");
        QCOMPARE(::mkfifo(qPrintable(pipe), 0600), 0);
        driver.window->open({pipe});
        const auto* heading = driver.find<QLabel>("loadingHeading");
        QTRY_VERIFY(heading->isVisible());
        QCOMPARE(heading->text(), "Opening <b>slow.json");
        QCOMPARE(heading->textFormat(), Qt::PlainText);
        driver.click(driver.find<QWidget>("cancelLoad"));
        QVERIFY(!heading->isVisible());
        EXPECT_HAS(driver.window->windowTitle(), "clean.json");
    }

    void choosingStepsLeavesALoadRunning()
    {
        const WindowDriver driver;
        driver.openContent(trace({hostOp("mm", 0, 10), hostOp("mm", 20, 10)}));
        const QString pipe = driver.folder.filePath("slow.json");
        QCOMPARE(::mkfifo(qPrintable(pipe), 0600), 0);
        driver.window->open({pipe}, Document::Intent::Compare);
        driver.window->document().useAsStep("mm");
        QTRY_COMPARE(driver.workspace().profile().steps.size(), 2U);
        QVERIFY(driver.window->document().task().isBusy());

        writeTo(pipe, trace({hostOp("mm", 0, 10), hostOp("mm", 20, 10), hostOp("mm", 40, 10)}));
        driver.settle();
        QCOMPARE(driver.workspace().baseline()->profile().steps.size(), 3U);
    }

    void anyOfManyStepsCanBeChosen()
    {
        const WindowDriver driver(false);
        std::vector<std::string> events;
        for (int step = 0; step < 3000; ++step)
            events.insert(events.end(), {stepMarker(2 * step, 10 * step, 9), hostOp("a", 10 * step + 1, 5)});
        driver.openContent(trace(events));
        driver.showTab(&kOpView);
        auto* box = driver.find<QComboBox>("step");
        driver.workspace().apply({"set", "-step", "5000"});
        QCOMPARE(box->currentText(), "Step 5000");
        driver.press(box, Qt::Key_Down);
        QCOMPARE(driver.report().period, "step 5002");
        driver.press(box, Qt::Key_End);
        QCOMPARE(driver.report().period, "outside all steps");
        driver.showTab(kSummaryTab);
        QCOMPARE(box->currentText(), "Steady step");
    }

    void exportsNameTheirInputs()
    {
        const WindowDriver driver;
        driver.openContent(trace({hostOp("a", 0, 30)}));
        compareWith(driver, trace({hostOp("a", 0, 10)}));
        driver.showTab(&kOpView);
        for (const auto& [action, file] :
             {std::pair("Export HTML Report", "a.html"), {"Text Report", "a.txt"}, {"PNG of the View", "a.png"}}) {
            const QString path = driver.folder.filePath(file);
            driver.trigger(action);
            driver.chooseFile(path);
            const QString text = path.endsWith("png") ? QImage(path).text("Description")
                                                      : QString::fromStdString(contentOf(path.toStdString()));
            EXPECT_HAS(text, "input.json");
            EXPECT_HAS(text, "before.json");
        }
    }
};

QTEST_MAIN(DocumentTest)
#include "document_test.moc"
