#include "support/expect.h"
#include "support/window_driver.h"

#include "window/exporter.h"
#include "window/workspace_keeper.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QLabel>
#include <QPushButton>

#include <sys/stat.h>

using namespace opscope;
using namespace opscope::test;

namespace {

std::string twoSteps()
{
    return trace({stepMarker(1, 0, 100), launch("aten::mm", 0, "gemm", 20, 60), stepMarker(2, 100, 100),
                  launch("aten::add", 100, "add", 120, 60)});
}

std::string oneStepOnTheHost()
{
    return trace({stepMarker(1, 0, 100), hostOp("aten::relu", 0, 90)});
}

TimeMark markAt(const std::string& name, int micros)
{
    return {name, TimeRange::of({micros, micros + 5}, 1)};
}

/// Opens `run.json`, and sets a tab, a step, a filter, a what-if, two marks and a pinned lane.
void makeWorkspace(const WindowDriver& driver)
{
    driver.openContent(twoSteps(), "run.json");
    Workspace& workspace = driver.workspace();
    driver.showTab(&kOpView);
    workspace.apply({"set", "-step", "2", "-what_if", "aten::add=0.5", "-order_by", "name"});
    driver.type("show_name_regexes", "add");
    workspace.setMarks({markAt("early <é>", 10), markAt("late", 150)});
    Arrangement lanes;
    lanes.togglePin(driver.timeline().timeline()->tracks.front());
    workspace.setLanes(lanes);
    workspace.editLooks([](Looks& looks) { looks.colours = ColourBy::Op; });
    driver.settle();
}

void openFile(const WindowDriver& driver, const QString& name)
{
    driver.window->open({driver.folder.filePath(name)});
    driver.settle();
}

void saveAs(const WindowDriver& driver, const QString& name)
{
    driver.trigger("Save Workspace");
    driver.chooseFile(driver.folder.filePath(name));
}

QByteArray textOfWorkspace(const WindowDriver& driver)
{
    return textOf(driver.window->document().savedWorkspace());
}

bool isSameState(const WindowState& a, const WindowState& b)
{
    return a.place.tab == b.place.tab && a.place.options == b.place.options && a.place.orders == b.place.orders &&
           a.marks == b.marks && a.lanes == b.lanes && a.looks == b.looks;
}

} // namespace

/// What the user has made for a recording is kept, and can be sent.
class WorkspaceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void allOfItOutlastsTheWindowAndAnotherRecording()
    {
        WindowDriver driver;
        makeWorkspace(driver);
        writeTo(driver.folder.filePath("old.json"), twoSteps());
        driver.window->open({driver.folder.filePath("old.json")}, Document::Intent::Compare);
        driver.settle();
        driver.showTab(&kOpView);
        driver.workspace().apply({"set", "-order_by", "name"});
        driver.showTab(&kKernelsView);
        const WindowState made = driver.workspace().state();
        const QStringList besideTheTrace = QDir(driver.folder.path()).entryList(QDir::Files | QDir::Hidden);

        driver.restart();
        openFile(driver, "run.json");
        QVERIFY(isSameState(driver.workspace().state(), made));
        EXPECT_HAS(driver.window->windowTitle(), "run.json against old.json");
        QCOMPARE(driver.banner("messages"), "");
        QCOMPARE(QDir(driver.folder.path()).entryList(QDir::Files | QDir::Hidden), besideTheTrace);

        openFile(driver, "old.json");
        QVERIFY(driver.workspace().state().marks.empty() && !driver.workspace().baseline());
        openFile(driver, "run.json");
        QVERIFY(isSameState(driver.workspace().state(), made));
    }

    void itIsWrittenWhileTheWindowIsOpen()
    {
        const WindowDriver driver;
        makeWorkspace(driver);
        const QString kept = keptWorkspacePathOf(driver.window->document().inputs());
        QVERIFY(kept.startsWith(driver.folder.filePath("state/opscope/")));
        QTRY_VERIFY(QFile::exists(kept) && readWorkspace(kept).state.marks.size() == 2);
    }

    void chosenStepsComeBack()
    {
        WindowDriver driver;
        driver.openContent(twoSteps(), "run.json");
        driver.window->document().useAsStep("aten::add");
        driver.settle();
        driver.restart();
        openFile(driver, "run.json");
        QCOMPARE(driver.workspace().profile().steps.size(), 1U);
        driver.trigger("Use the Recording's Own Steps");
        QCOMPARE(driver.workspace().profile().steps.size(), 2U);
    }

    void whatNoLongerMatchesIsDroppedWithANote()
    {
        WindowDriver driver;
        makeWorkspace(driver);
        driver.restart();
        driver.openContent(oneStepOnTheHost(), "run.json");
        for (const char* part : {"step 2", "the mark late", "1 lane", "the what-if on aten::add", "the filter"})
            EXPECT_HAS(driver.banner("messages"), part);
        QVERIFY(driver.workspace().state().marks == std::vector{markAt("early <é>", 10)});
        EXPECT_HAS(outline(driver.report()), "aten::relu");

        // Nothing has been changed since, so the earlier recording gets all of it back.
        driver.restart();
        driver.openContent(twoSteps(), "run.json");
        QCOMPARE(driver.workspace().state().marks.size(), 2U);
    }

    void aMissingBaselineIsDropped()
    {
        WindowDriver driver;
        writeTo(driver.folder.filePath("old.json"), twoSteps());
        driver.openContent(twoSteps(), "run.json");
        driver.window->open({driver.folder.filePath("old.json")}, Document::Intent::Compare);
        driver.settle();
        driver.restart();
        QVERIFY(QFile::remove(driver.folder.filePath("old.json")));
        openFile(driver, "run.json");
        EXPECT_HAS(driver.banner("messages"), "the baseline old.json");
        QVERIFY(!driver.workspace().compares());
    }

    void aSavedFileOpensOnAnotherMachine()
    {
        std::string sent;
        WindowState made;
        {
            const WindowDriver sender;
            makeWorkspace(sender);
            saveAs(sender, "look.opscope");
            sent = contentOf(sender.folder.filePath("look.opscope").toStdString());
            made = sender.workspace().state();
            QVERIFY(sent.find(sender.folder.path().toStdString()) == std::string::npos);
        }
        const WindowDriver driver;
        driver.openContent(sent, "look.opscope");
        EXPECT_HAS(driver.banner("messages"), "look.opscope: its recording run.json was not found");
        writeTo(driver.folder.filePath("run.json"), twoSteps());
        // An editor on Windows may have saved it with a byte order mark.
        driver.openContent("\xef\xbb\xbf" + sent, "look.opscope");
        QVERIFY(isSameState(driver.workspace().state(), made));
    }

    void aSentFileDoesNotCostTheUsersOwn()
    {
        const WindowDriver driver;
        driver.openContent(twoSteps(), "run.json");
        driver.workspace().setMarks({markAt("theirs", 30)});
        saveAs(driver, "look.opscope");
        makeWorkspace(driver);
        const WindowState own = driver.workspace().state();
        openFile(driver, "look.opscope");
        QCOMPARE(driver.workspace().tab(), kSummaryTab);
        QCOMPARE(driver.workspace().state().marks.size(), 3U);
        const QString kept = keptWorkspacePathOf(driver.window->document().inputs());
        QVERIFY(isSameState(readWorkspace(kept.section('.', 0, -2) + ".previous.opscope").state, own));
        driver.click(driver.find<QWidget>("messages")->findChild<QPushButton*>("offer"));
        QVERIFY(isSameState(driver.workspace().state(), own));
    }

    void savingNeverOverwritesTheRecording()
    {
        const WindowDriver driver;
        driver.openContent(twoSteps(), "run.json");
        driver.window->exporter().writeWorkspace(driver.window->document().savedWorkspace(),
                                                 driver.folder.filePath("run.json"));
        driver.settle();
        EXPECT_HAS(driver.banner("messages"), "will not be overwritten");
    }

    void aBadFileIsRefusedAndKeepsWhatIsOpen_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QByteArray>("cause");
        QTest::newRow("cut short") << QByteArray("{\"opscope_workspace\": 1, ") << QByteArray("is damaged");
        QTest::newRow("other JSON") << QByteArray("[1]") << QByteArray("not a workspace");
        QTest::newRow("later") << QByteArray("{\"opscope_workspace\": 2}") << QByteArray("needs a newer opscope");
        QTest::newRow("empty") << QByteArray("{\"opscope_workspace\": 1}") << QByteArray("names no recording");
        QTest::newRow("a pipe") << QByteArray("{\"opscope_workspace\": 1, \"recording\": {\"paths\": [\"pipe\"]}}")
                                << QByteArray("was not found");
    }

    void aBadFileIsRefusedAndKeepsWhatIsOpen()
    {
        QFETCH(QByteArray, content);
        QFETCH(QByteArray, cause);
        const WindowDriver driver;
        QCOMPARE(mkfifo(qPrintable(driver.folder.filePath("pipe")), 0600), 0);
        makeWorkspace(driver);
        const QByteArray before = textOfWorkspace(driver);
        driver.openContent(content.toStdString(), "bad.opscope");
        EXPECT_HAS(driver.banner("messages"), "bad.opscope: ");
        EXPECT_HAS(driver.banner("messages"), cause.constData());
        QCOMPARE(textOfWorkspace(driver), before);
    }

    void openingOneWritesNothing()
    {
        const WindowDriver driver;
        driver.openContent(twoSteps(), "run.json");
        QJsonObject json = QJsonDocument::fromJson(textOfWorkspace(driver)).object();
        const QString target = driver.folder.filePath("written");
        json["options"] = QJsonObject{{"output", "json:outfile=" + target}, {"show_name_regexes", "("}};
        json["tab"] = "op";
        driver.openContent(QJsonDocument(json).toJson().toStdString(), "look.opscope");
        QCOMPARE(driver.workspace().tab(), &kOpView);
        EXPECT_HAS(driver.banner("messages"), "the option -show_name_regexes, the option -output");
        QVERIFY(!QFile::exists(target));
    }

    void versionOneOpensWhole()
    {
        const WindowDriver driver;
        writeTo(driver.folder.filePath("run.json"), twoSteps());
        writeTo(driver.folder.filePath("old.json"), twoSteps());
        driver.openContent(contentOf(fixture("stored/workspace_v1.opscope")), "look.opscope");
        QCOMPARE(driver.banner("messages"), "");
        const WindowState& state = driver.workspace().state();
        QCOMPARE(state.place.tab, &kKernelsView);
        QCOMPARE(state.place.options.step.number, 2);
        QCOMPARE(state.place.options.showNames, Regexes{".*add.*"});
        QCOMPARE(state.place.options.whatIfs.size(), 1U);
        QCOMPARE(state.place.orders.at(&kOpView).by, "name");
        QVERIFY(state.marks == (std::vector{markAt("early <é>", 10), markAt("late", 150)}));
        QCOMPARE(state.lanes.pinned.size(), 1U);
        QCOMPARE(state.looks.colours, ColourBy::Op);
        QVERIFY(driver.workspace().baseline());
    }
};

QTEST_MAIN(WorkspaceTest)
#include "workspace_test.moc"
