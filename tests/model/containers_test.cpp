#include "support/expect.h"

#include "base/load_estimate.h"
#include "base/sparse_column.h"
#include "measures/figure_table.h"
#include "profile/string_pool.h"
#include "readers/trace/facts.h"

using namespace opscope;
using namespace opscope::test;

namespace {

const NumberKey kFirstKey{"first test key"};
const NumberKey kSecondKey{"second test key"};

} // namespace

/// The small parts that large loads rest on.
class ContainersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void factsKeepEveryWidthOfValue()
    {
        std::vector<std::int64_t> values{std::numeric_limits<std::int64_t>::min(),
                                         std::numeric_limits<std::int64_t>::max()};
        for (int bit = 0; bit < 63; ++bit) {
            const std::int64_t power = std::int64_t{1} << bit;
            values.insert(values.end(), {power, power - 1, -power, -power - 1});
        }
        Facts facts;
        std::vector<FactsId> events;
        for (const std::int64_t value : values) {
            facts.add(kFirstKey.id, value);
            facts.add(kSecondKey.id, 7);
            facts.add(kSecondKey.id, ~value);
            events.push_back(facts.finish());
        }
        QVERIFY(!facts.finish());
        QVERIFY(!facts.number({}, kFirstKey));
        for (std::size_t i = 0; i < values.size(); ++i) {
            QCOMPARE(facts.number(events[i], kFirstKey), std::optional(values[i]));
            QCOMPARE(facts.number(events[i], kSecondKey), std::optional(~values[i]));
        }
    }

    void aSparseColumnIsNoneWhereNothingWasSet()
    {
        SparseColumn<SliceId, OpId> column;
        column.set(SliceId(9), {});
        QVERIFY(column.isUnused());
        for (const std::size_t position : {3, 4, 100'000})
            column.set(SliceId(position), OpId(position + 1));
        QCOMPARE(column[SliceId(100'000)].index, 100'001U);
        QVERIFY(!column[SliceId(2)] && !column[SliceId(50'000)] && !column[SliceId(200'000)] && !column[SliceId()]);
        column.clearFrom(SliceId(4));
        QCOMPARE(column[SliceId(3)].index, 4U);
        QVERIFY(!column[SliceId(4)] && !column[SliceId(100'000)]);
    }

    void aChangeToSharedFiguresStaysInItsColumnAndTable()
    {
        FigureTable<OpId> table(2);
        table.add(OpId(1), Figure::Time, 5);
        table.add(OpId(1), Figure::CpuTime, 5);
        table.shareEqualColumns();
        QVERIFY(table.column(Figure::Time).data() == table.column(Figure::CpuTime).data());
        QVERIFY(table.column(Figure::Flops).empty());

        FigureTable<OpId> copy = table;
        copy.add(OpId(1), Figure::Time, 1);
        table.add(OpId(0), Figure::CpuTime, 2);
        QCOMPARE(table.sum().values, (Figures{{5, 0, 7}}).values);
        QCOMPARE(copy.sum().values, (Figures{{6, 0, 5}}).values);
    }

    void aPoolTellsApartMoreStringsThanItsHashDoes()
    {
        // Among this many, about ten pairs share a hash of 32 bits.
        constexpr std::uint32_t kCount = 300'000;
        StringPool pool;
        for (std::uint32_t i = 0; i < kCount; ++i)
            pool.intern(std::to_string(i));
        QCOMPARE(pool.size(), kCount);
        QCOMPARE(pool.find("299999").index, kCount - 1);
        QVERIFY(!pool.find("300000"));
    }

    void theTimeLeftAllowsForThePassesAfterReading()
    {
        Progress progress;
        LoadEstimate estimate;
        progress.begin("Looking at the files", 0);
        estimate.update(progress, 1);
        QCOMPARE(estimate.description(), "Looking at the files.");
        progress.beginBytes("Reading", 5'000'000'000);
        estimate.update(progress, 2);
        QVERIFY(!estimate.share());

        // At this speed the reading takes 20 seconds, and the passes 10 more.
        progress.advance(1'500'000'000);
        estimate.update(progress, 8);
        QCOMPARE(estimate.description(), "Reading: 1.50GB of 5.00GB. About 24 seconds left.");
        QCOMPARE(estimate.share().value(), 0.2);
        progress.advance(3'500'000'000);
        estimate.update(progress, 26);
        QCOMPARE(estimate.description(), "Linking the events. About 6 seconds left.");
        progress.begin("Indexing", 10);
        estimate.update(progress, 60);
        QCOMPARE(estimate.totalBytes(), 5'000'000'000);
        QCOMPARE(estimate.description(), "Indexing. Almost done.");
        QVERIFY(estimate.share() < 1);
    }
};

QTEST_GUILESS_MAIN(ContainersTest)
#include "containers_test.moc"
