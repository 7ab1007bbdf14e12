#include "support/expect.h"
#include "support/window_driver.h"

#include <QLineEdit>

using namespace opscope;
using namespace opscope::test;

/// Acts while jobs are still running. Worth most under ThreadSanitizer.
class ThreadsTest : public QObject {
    Q_OBJECT

    const QString m_large = QString::fromStdString(fixture("traces/torch_transformer.pt.trace.json"));

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void onlyTheNewestResultLands()
    {
        LatestJob job;
        std::atomic<bool> started = false;
        QList<int> landed;
        const auto land = [&](int result) { landed += result; };
        job.start(
            [&](Progress& progress) {
                for (started = true; !progress.stopped();)
                    std::this_thread::yield();
                return 1;
            },
            land);
        QTRY_VERIFY(started);
        job.start([](Progress&) { return 2; }, land);
        job.start([](Progress&) { return 3; }, land);
        QTRY_VERIFY(!job.isBusy());
        QCOMPARE(landed, QList<int>{3});
    }

    void aSecondFileOvertakesTheFirst()
    {
        const WindowDriver driver(false);
        for (const int pauseMs : {0, 5, 40, 200}) {
            driver.window->open({m_large});
            QTest::qWait(pauseMs);
            driver.workspace().setTab(Tab::Graph);
            driver.open("odd/clean.json");
            EXPECT_HAS(driver.window->windowTitle(), "clean.json");
            driver.showTab(Tab::Graph);
            QCOMPARE(driver.timeline().timeline()->sliceCount, 4U);
        }
    }

    void typingOutrunsTheQueries()
    {
        const WindowDriver driver(false);
        driver.open("traces/torch_transformer.pt.trace.json");
        for (const char key : std::string("aten::addmm")) {
            driver.workspace().setTab(static_cast<Tab>(key % 5));
            driver.workspace().select(
                Selection::ofRun(driver.workspace().profile(), RunId(static_cast<std::size_t>(key))));
            QTest::keyClick(driver.find<QLineEdit>("show_name_regexes"), key);
        }
        driver.showTab(Tab::Op);
        QCOMPARE(driver.tree().model()->rowCount(), 1);
    }

    void closingReleasesWhatJobsHold()
    {
        WindowDriver driver(false);
        for (int tab = 0; tab < 5; ++tab) {
            driver.open("recorded/towers");
            const std::weak_ptr<const ProfileIndex> profile = driver.workspace().index();
            driver.workspace().setTab(static_cast<Tab>(tab));
            driver.window->open({m_large});
            driver.restart();
            QVERIFY(profile.expired());
        }
    }
};

QTEST_MAIN(ThreadsTest)
#include "threads_test.moc"
