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
        LatestTask task;
        std::atomic<bool> started = false;
        QList<int> landed;
        const auto land = [&](int result) { landed += result; };
        task.start(
            [&](Progress& progress) {
                for (started = true; !progress.stopped();)
                    std::this_thread::yield();
                return 1;
            },
            land);
        QTRY_VERIFY(started);
        task.start([](Progress&) { return 2; }, land);
        task.start([](Progress&) { return 3; }, land);
        QTRY_VERIFY(!task.isBusy());
        QCOMPARE(landed, QList<int>{3});
    }

    void destroyingATaskDoesNotWaitForItsWork()
    {
        const auto started = std::make_shared<std::atomic<bool>>(false);
        const auto released = std::make_shared<std::atomic<bool>>(false);
        bool landed = false;
        {
            LatestTask task;
            // This work ignores the request to stop, as a read from a hung disk would.
            task.start(
                [started, released](Progress&) {
                    for (*started = true; !*released;)
                        std::this_thread::yield();
                    return 1;
                },
                [&](int) { landed = true; });
            QTRY_VERIFY(*started);
        }
        QVERIFY(!waitForTaskThreads(std::chrono::milliseconds(10)));

        *released = true;
        QVERIFY(waitForTaskThreads(std::chrono::seconds(60)));
        QApplication::processEvents();
        QVERIFY(!landed);
    }

    void aSecondFileOvertakesTheFirst()
    {
        const WindowDriver driver(false);
        for (const int pauseMs : {0, 5, 40, 200}) {
            driver.window->open({m_large});
            QTest::qWait(pauseMs);
            driver.workspace().setTab(&kGraphView);
            driver.open("odd/clean.json");
            EXPECT_HAS(driver.window->windowTitle(), "clean.json");
            driver.showTab(&kGraphView);
            QCOMPARE(driver.timeline().timeline()->sliceCount, 4U);
        }
    }

    void typingOutrunsTheQueries()
    {
        const WindowDriver driver(false);
        driver.open("traces/torch_transformer.pt.trace.json");
        for (const char key : std::string("aten::addmm")) {
            driver.workspace().setTab(views()[static_cast<std::size_t>(key) % views().size()]);
            driver.workspace().select(
                Selection::ofSlice(driver.workspace().profile(), SliceId(static_cast<std::size_t>(key))));
            QTest::keyClick(driver.find<QLineEdit>("show_name_regexes"), key);
        }
        driver.showTab(&kOpView);
        QCOMPARE(driver.tree().model()->rowCount(), 1);
    }

    void closingReleasesWhatTasksHold()
    {
        WindowDriver driver(false);
        for (const Tab tab : allTabs()) {
            driver.open("recorded/towers");
            const std::weak_ptr<const ProfileIndex> profile = driver.workspace().index();
            driver.workspace().setTab(tab);
            driver.window->open({m_large});
            driver.restart();
            QTRY_VERIFY(profile.expired());
        }
    }
};

QTEST_MAIN(ThreadsTest)
#include "threads_test.moc"
