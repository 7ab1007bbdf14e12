#include "memory/segment_map.h"
#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_snapshot.h"

#include <QTemporaryDir>

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr std::int64_t kMib = 1 << 20;

/// Returns a simulated snapshot. In the JSON, a number with `M` after it is in MiB.
IndexPtr snapshot(const QString& segments, const QString& events, const QString& more = {})
{
    QString json = QString("{%1'segments': [%2], 'device_traces': [[%3]]}").arg(more, segments, events);
    for (QRegularExpressionMatch size; (size = QRegularExpression("([0-9]+)M").match(json)).hasMatch();)
        json.replace(size.capturedStart(), size.capturedLength(),
                     QString::number(size.captured(1).toLongLong() * kMib));
    return openBytes(pickled(json));
}

QString adviceOn(const IndexPtr& index)
{
    QStringList advice;
    for (const Finding& finding : summaryOf(index).plan.findings)
        advice += QString::fromStdString(finding.kind + ": " + finding.advice);
    return advice.join('\n');
}

/// Returns a line for each segment at the moment, with its size and then the offset and size of each block, in MB.
Lines segmentsOf(const Pool& pool, Moment moment)
{
    constexpr std::int64_t kMb = 1'000'000;
    Lines lines;
    for (const SegmentMap::Segment& segment : SegmentMap(pool, moment).segments) {
        lines += QString("%1:").arg(segment.range.bytes / kMb);
        for (const SegmentMap::Block& block : segment.blocks)
            lines.back() += QString(" %1+%2").arg(block.offsetBytes / kMb).arg(block.bytes / kMb);
    }
    return lines;
}

const QString kFailure = "{'action': 'oom', 'size': 50M, 'device_free': 0}";
const QString kSmallBlock = "{'address': 0, 'size': 100M, 'state': 'active_allocated'}";

} // namespace

/// What PyTorch's allocator could and could not have given out, by its snapshots.
class AllocatorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void pagesOfAnExpandableSegmentJoinAndSplit()
    {
        const QString pages =
            "{'action': 'segment_map', 'addr': 0, 'size': 20M}, {'action': 'segment_map', 'addr': 20M, 'size': 20M},";
        const IndexPtr joined =
            snapshot("{'address': 0, 'total_size': 40M, 'is_expandable': 1, 'blocks': []}", pages + kFailure);
        QCOMPARE(factOf(joined, "memory", "oom_largest_free_block_bytes"), 40 * kMib);

        const IndexPtr split = snapshot("{'address': 0, 'total_size': 20M, 'is_expandable': 1, 'blocks': []},"
                                        "{'address': 40M, 'total_size': 40M, 'is_expandable': 1, 'blocks': []}",
                                        "{'action': 'segment_map', 'addr': 0, 'size': 80M}, {'action': "
                                        "'segment_unmap', 'addr': 20M, 'size': 20M}," +
                                            kFailure);
        QCOMPARE(factOf(split, "memory", "oom_largest_free_block_bytes"), 40 * kMib);
        QCOMPARE(factOf(split, "memory", "oom_reserved_free_bytes"), 60 * kMib);
        EXPECT_HAS(adviceOn(split), "expandable already");
        QVERIFY(!adviceOn(split).contains("expandable_segments:True"));
    }

    void theMapShowsTheHoleThatAFreedBlockLeft()
    {
        const IndexPtr index = openBytes(fragmentedSnapshot());
        const Pool& pool = poolsOf(*index).front();
        QVERIFY(SegmentMap::isKnownFor(pool));
        QCOMPARE(segmentsOf(pool, pool.peak()), Lines{"1000: 0+100 100+300 400+300"});
        const Moment last = pool.momentAt(index->profile().end);
        QCOMPARE(segmentsOf(pool, last), Lines{"1000: 0+100 400+300"});
        QCOMPARE(SegmentMap(pool, last).describe(), "1 GB reserved in 1 segment, of which 600 MB is not in use");
    }

    void theMapFollowsSegmentsAsTheyComeAndGo()
    {
        // The clock starts long before the history does, as it does in a real snapshot.
        const IndexPtr index = snapshot("{'address': 100M, 'total_size': 40M, 'blocks': ["
                                        "{'address': 100M, 'size': 4M, 'state': 'active_allocated'}]}",
                                        "{'action': 'segment_alloc', 'addr': 0, 'size': 20M, 'time_us': 9010},"
                                        "{'action': 'alloc', 'addr': 0, 'size': 10M, 'time_us': 9020},"
                                        "{'action': 'free_requested', 'addr': 0, 'size': 10M, 'time_us': 9030},"
                                        "{'action': 'free_completed', 'addr': 0, 'size': 10M, 'time_us': 9030},"
                                        "{'action': 'segment_free', 'addr': 0, 'size': 20M, 'time_us': 9040},"
                                        "{'action': 'segment_alloc', 'addr': 100M, 'size': 40M, 'time_us': 9050},"
                                        "{'action': 'alloc', 'addr': 100M, 'size': 4M, 'time_us': 9060}");
        const Pool& pool = poolsOf(*index).front();
        QCOMPARE(segmentsOf(pool, pool.peak()), Lines{"20: 0+10"});
        QCOMPARE(segmentsOf(pool, pool.momentAt(index->profile().end)), Lines{"41: 0+4"});
    }

    void aTraceHasNoMapOfSegments()
    {
        QVERIFY(!SegmentMap::isKnownFor(poolsOf(*open("planted/kept_tensors.json")).front()));
    }

    void ordinarySegmentsThatTouchStayApart()
    {
        const IndexPtr index = snapshot(
            "{'address': 0, 'total_size': 30M, 'blocks': []}, {'address': 30M, 'total_size': 30M, 'blocks': []}",
            kFailure);
        QCOMPARE(factOf(index, "memory", "oom_largest_free_block_bytes"), 30 * kMib);
        EXPECT_HAS(adviceOn(index), "expandable_segments:True");
    }

    void aPrivatePoolIsNotFragmentation()
    {
        const auto withPool = [](const char* id, const QString& events) {
            return snapshot(QString("{'address': 0, 'total_size': 100M, 'blocks': [%1]},"
                                    "{'address': 100M, 'total_size': 4000M, 'segment_pool_id': %2, 'blocks': []}")
                                .arg(kSmallBlock, id),
                            events);
        };
        EXPECT_HAS(adviceOn(withPool("[0, 0]", "")), "fragmentation");
        QCOMPARE(adviceOn(withPool("[1, 0]", "")), "");
        EXPECT_HAS(adviceOn(withPool("[1, 0]", kFailure)), "private pool");
        QCOMPARE(factOf(withPool("[1, 0]", kFailure), "memory", "oom_largest_free_block_bytes"), 0);
    }

    void aBlockThatAnotherStreamHoldsIsNotFree()
    {
        const IndexPtr index = snapshot(
            "{'address': 0, 'total_size': 100M, 'blocks': [{'address': 0, 'size': 100M, 'state': "
            "'active_pending_free'}]}",
            "{'action': 'alloc', 'addr': 0, 'size': 100M}, {'action': 'free_requested', 'addr': 0, 'size': 100M}," +
                kFailure);
        QCOMPARE(factOf(index, "memory", "oom_largest_free_block_bytes"), 0);
        EXPECT_HAS(adviceOn(index), "another stream");
        QVERIFY(!adviceOn(index).contains("expandable_segments"));
    }

    void aBlockMayBePendingFromBeforeTheHistory()
    {
        const QString segment = "{'address': 0, 'total_size': 100M, 'blocks': [{'size': 100M, 'state': '%1'}]}";
        for (const IndexPtr& index : {snapshot(segment.arg("active_pending_free"), kFailure),
                                      snapshot(segment.arg("inactive"),
                                               kFailure + ", {'action': 'free_completed', 'addr': 0, 'size': 100M}")}) {
            QCOMPARE(factOf(index, "memory", "peak_bytes"), 0);
            EXPECT_HAS(adviceOn(index), "another stream");
        }
    }

    void anOptionThatIsOnIsNotAdvised()
    {
        const QString segments = QString("{'address': 0, 'total_size': 4000M, 'blocks': [%1]}").arg(kSmallBlock);
        EXPECT_HAS(adviceOn(snapshot(segments, "")), "expandable_segments");
        QVERIFY(!adviceOn(snapshot(segments, "", "'allocator_settings': {'expandable_segments': 1},"))
                     .contains("expandable_segments"));
    }

    void addressesAboveTwoToThe63AreAddresses()
    {
        const Outcome outcome = runShell(
            "python3 -c \"import pickle, sys; start = 0xff00000000000000\n"
            "blocks = [{'address': start + at, 'size': 1024, 'state': 'active_allocated'} for at in (0, 3072)]\n"
            "events = [{'action': 'alloc', 'addr': block['address'], 'size': 1024} for block in blocks]\n"
            "events.append({'action': 'oom', 'size': 9000})\n"
            "segment = {'address': start, 'total_size': 4096, 'blocks': blocks}\n"
            "pickle.dump({'segments': [segment], 'device_traces': [events]}, sys.stdout.buffer)\"");
        const IndexPtr index = openBytes(outcome.out.toStdString());
        QCOMPARE(factOf(index, "memory", "peak_bytes"), 2048);
        QCOMPARE(factOf(index, "memory", "oom_largest_free_block_bytes"), 2048);
    }

    void aSnapshotForEachRankIsAJob()
    {
        const QTemporaryDir folder;
        for (const char* name : {"rank0_memory.pickle", "rank1_memory.pickle"})
            writeTo(folder.filePath(name), fragmentedSnapshot());
        const Outcome outcome = runShell("$OPSCOPE memory . -pool rank1/gpu:0 -output json", folder.path());
        QCOMPARE(outcome.status, 0);
        EXPECT_HAS(outcome.out, "\"pool\":\"rank1");
    }
};

QTEST_GUILESS_MAIN(AllocatorTest)
#include "allocator_test.moc"
