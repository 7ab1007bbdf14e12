#include "support/expect.h"
#include "support/fixtures.h"

#include "readers/folders/folder_tree.h"
#include "readers/recordings.h"

#include <QDir>
#include <QTemporaryDir>

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

using Files = std::vector<std::pair<QString, std::string>>;

std::string header(int rank, int worldSize)
{
    return fmt::format(R"("distributedInfo":{{"rank":{},"world_size":{}}},)", rank, worldSize);
}

/// Steps of 1000us from `start` on, in each of which the GPU is busy for 980us.
std::string rankTrace(int rank, int worldSize, double start = 1000, int stepCount = 2)
{
    std::vector<std::string> events;
    for (int step = 0; step < stepCount; ++step) {
        events.push_back(stepMarker(step, start + 1000 * step, 1000));
        events.push_back(launch("mm", start + 1000 * step, "gemm", start + 1000 * step + 10, 980));
    }
    return trace(events, header(rank, worldSize));
}

class Folder {
public:
    explicit Folder(const Files& files)
    {
        for (const auto& [name, content] : files)
            writeTo(m_folder.filePath(name), content);
    }

    QString path() const { return m_folder.path(); }
    IndexPtr open() const
    {
        Progress progress;
        return std::make_shared<const ProfileIndex>(loadProfile({{path().toStdString()}}, progress));
    }
    std::size_t recordingCount() const
    {
        Progress progress;
        FolderTree tree(progress);
        return findRecordings(path().toStdString(), tree).size();
    }

private:
    QTemporaryDir m_folder;
};

} // namespace

/// Jobs of several ranks: which files make one, and that each rank is measured over its own time.
class JobsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void eachRankHasItsOwnWindows()
    {
        const Summary summary =
            summaryOf(Folder({{"a.json", rankTrace(0, 2)}, {"b.json", rankTrace(1, 2, 2500)}}).open());
        QCOMPARE(summary.perStep(summary.wall), 1000);
        QCOMPARE(summary.accelerators.size(), 2U);
        for (const AcceleratorUse& use : summary.accelerators)
            QCOMPARE(use.idle, 40'000);
    }

    void ranksAreComparedOnlyWhereBothWereRecorded()
    {
        // Rank 0 waits 50ms for rank 1 to start. After that rank 1 waits for rank 0.
        const std::string early =
            trace({launch("c", 0, "ncclAllReduce", 10, 50'000), launch("mm", 50'000, "gemm", 50'010, 900),
                   launch("c", 50'005, "ncclAllReduce", 50'910, 90)});
        const std::string late =
            trace({launch("mm", 50'000, "gemm", 50'010, 500), launch("c", 50'005, "ncclAllReduce", 50'510, 490)});
        const IndexPtr index = openFiles({{"rank0.json", early}, {"rank1.json", late}});
        QCOMPARE(summaryOf(index).slowestRank, "rank0");
        QCOMPARE(summaryOf(index).accelerators.at(1).wall(), 1'000'000);
        QCOMPARE(summaryOf(index).plan.unexplained, "");
        EXPECT_HAS(notesOf(index), "recorded at different times");
    }

    void aLostRankIsNamed_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::newRow("empty") << QByteArray();
        QTest::newRow("cut in its header") << QByteArray::fromStdString(rankTrace(1, 3).substr(0, 20));
        QTest::newRow("cut before its first event") << QByteArray::fromStdString(rankTrace(1, 3).substr(0, 70));
        QTest::newRow("damaged gzip") << QByteArray::fromStdString(gzipped(rankTrace(1, 3)).substr(0, 12));
    }

    void aLostRankIsNamed()
    {
        QFETCH(QByteArray, content);
        const Folder folder({{"rank0.json", rankTrace(0, 3)},
                             {"rank1.json", content.toStdString()},
                             {"rank2.json", rankTrace(2, 3)},
                             {"config.json", "{}"}});
        const QString notes = notesOf(folder.open());
        EXPECT_HAS(notes, "rank1.json: this file was left out");
        EXPECT_HAS(notes, "missing: rank1");
        QVERIFY(!notes.contains("config"));
    }

    void oneRankOpenedOnPurposeGetsNoNote() { QCOMPARE(notesOf(openBytes(rankTrace(3, 8))), ""); }

    void ranksOfAnotherRunAreAnotherRecording()
    {
        constexpr double kHourMicros = 3.6e9;
        QCOMPARE(Folder({{"a.json", rankTrace(0, 2)}, {"b.json", rankTrace(1, 2, 9000)}}).recordingCount(), 1U);
        QCOMPARE(Folder({{"a.json", rankTrace(0, 2)}, {"b.json", rankTrace(2, 4)}}).recordingCount(), 2U);
        QCOMPARE(Folder({{"a.json", rankTrace(0, 2)}, {"b.json", rankTrace(1, 2, kHourMicros)}}).recordingCount(), 2U);
    }

    void workersThatOverlapAndCommunicateAreAJob()
    {
        const auto worker = [](double start, std::string_view kernelName) {
            return trace({stepMarker(1, start, 1000), launch("op", start, kernelName, start + 10, 900),
                          hostOp("aten::add", start + 900, 50)});
        };
        const auto recordingsWith = [&](double secondStart, std::string_view kernelName) {
            return Folder({{"worker0.1619.pt.trace.json", worker(1000, kernelName)},
                           {"worker1.1620.pt.trace.json", worker(secondStart, kernelName)}})
                .recordingCount();
        };
        QCOMPARE(recordingsWith(1100, "ncclKernel_AllReduce"), 1U);
        QCOMPARE(recordingsWith(1100, "gemm"), 2U);
        QCOMPARE(recordingsWith(9000, "ncclKernel_AllReduce"), 2U);
    }

    void aGateRefusesSidesWithDifferentRanks()
    {
        const Folder whole({{"rank0.json", rankTrace(0, 2)}, {"rank1.json", rankTrace(1, 2)}});
        const Folder lost({{"rank0.json", rankTrace(0, 2)}, {"rank1.json", ""}});
        const Folder cut({{"rank0.json", rankTrace(0, 2)}, {"rank1.json", rankTrace(1, 2, 1000, 1)}});
        const auto gate = [&](const Folder& now) {
            return runProgram({"op", now.path(), "--baseline=" + whole.path(), "--fail_above=5%"}).status;
        };
        QCOMPARE((QList{gate(whole), gate(lost), gate(cut)}), (QList{0, 1, 1}));
    }
};

QTEST_GUILESS_MAIN(JobsTest)
#include "jobs_test.moc"
