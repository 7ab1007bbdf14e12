#include "support/expect.h"
#include "support/window_driver.h"

#include "views/summary/summary_page.h"
#include "widgets/output_pane.h"
#include "window/record_panel.h"
#include "window/settings.h"

#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr int kPatienceMs = 60'000;

/// Writes a script that stands in for a recorded program. It puts a trace where the recorder would, and then goes on.
void writeProgram(const WindowDriver& driver, const std::string& recording, const std::string& then = "")
{
    writeTo(driver.folder.filePath("program"),
            "zcat '" DATA_DIR "/walkthrough/" + recording +
                "/trace.pt.trace.json.gz' > \"$OPSCOPE_RECORD_FOLDER/t.pt.trace.json\"\n"
                "printf 'began\\t\\nsaved\\tsteps 7 to 11\\nended\\t\\n' >> \"$OPSCOPE_RECORD_MESSAGES\"\n" +
                then);
}

void record(const WindowDriver& driver, const QString& command, const QString& options = "")
{
    driver.trigger("Record");
    driver.find<QLineEdit>("recordCommand")->setText(command);
    driver.find<QLineEdit>("recordFolder")->setText(driver.folder.path());
    driver.find<QLineEdit>("recordOptions")->setText(options);
    driver.click(driver.find<QPushButton>("recordButton"));
}

void awaitEnd(const WindowDriver& driver)
{
    QTRY_VERIFY_WITH_TIMEOUT(!driver.window->recordPanel().isRunning(), kPatienceMs);
    driver.settle();
}

} // namespace

/// Recording from the window, through the real `opscope record`.
class RecordPanelTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        failOnWarnings();
        qputenv("OPSCOPE", OPSCOPE_PROGRAM);
    }

    void seeEditPressCompare()
    {
        WindowDriver driver;
        QVERIFY(!driver.find<QAction>("Record Again")->isEnabled());
        writeProgram(driver, "before", "echo '<b>epoch 1</b>'");
        record(driver, "sh program");
        awaitEnd(driver);
        EXPECT_HAS(driver.find<OutputPane>()->toPlainText(), "<b>epoch 1</b>\n");
        QCOMPARE(driver.find<SummaryPage>()->summary()->plan.findings.front().place.frame, "train.py:20:count_correct");
        QVERIFY(!driver.workspace().baseline());

        // The command and the last recording outlast the window.
        driver.restart();
        writeProgram(driver, "after");
        driver.trigger("Record Again");
        awaitEnd(driver);
        const Summary& summary = *driver.find<SummaryPage>()->summary();
        QVERIFY(summary.stepChange->isUnprofiled && summary.stepChange->change.micros < 0);
        QCOMPARE(summary.outcomes.front().state, FindingOutcome::State::Gone);
    }

    void theResultOpensWhileTheProgramGoesOnAndStopEndsAllOfIt()
    {
        const WindowDriver driver;
        writeProgram(driver, "before", "sleep 600");
        record(driver, "sh program; sleep 600");
        QTRY_VERIFY_WITH_TIMEOUT(driver.workspace().index(), kPatienceMs);
        QVERIFY(!driver.window->close());
        driver.window->findChild<QMessageBox*>()->reject();
        QVERIFY(driver.window->recordPanel().isRunning());

        driver.click(driver.find<QPushButton>("stopButton"));
        awaitEnd(driver);
        QCOMPARE(driver.find<QLabel>("recordStatus")->text(), "The command was stopped.");
        QCOMPARE(driver.banner("messages"), "");
    }

    void aFailureSaysWhyAndLeavesWhatIsOpen()
    {
        const WindowDriver driver;
        driver.open("recorded/mlp");
        const IndexPtr before = driver.workspace().index();
        record(driver, "exit 3");
        awaitEnd(driver);
        EXPECT_HAS(driver.banner("messages"), "Nothing was recorded: no Python process");
        QCOMPARE(driver.find<QLabel>("recordStatus")->text(), "The command has ended with status 3.");
        record(driver, "true", "--steps=few");
        EXPECT_HAS(driver.banner("messages"), "The options are wrong: --steps 'few'");
        QCOMPARE(driver.workspace().index(), before);
    }

    void storedSettingsFillThePanel()
    {
        WindowDriver driver;
        driver.window.reset();
        writeTo(Settings().fileName(), contentOf(fixture("stored/settings_v1_r3.ini")));
        driver.restart();
        QCOMPARE(driver.find<QLineEdit>("recordCommand")->text(), "python train.py --epochs 1");
        QCOMPARE(driver.find<QLineEdit>("recordOptions")->text(), "--steps=3");
        QVERIFY(driver.find<QAction>("Record Again")->isEnabled());
    }

    void aProgressBarStaysOnItsLine()
    {
        OutputPane pane;
        for (const char* part : {"first\r\n 1", "0%\r 5", "0%\r\x1b[32m100%\x1b[0m", "\nlast"})
            pane.print(part);
        QCOMPARE(pane.toPlainText(), "first\n100%\nlast");
    }
};

QTEST_MAIN(RecordPanelTest)
#include "record_panel_test.moc"
