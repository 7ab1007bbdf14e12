#include "support/expect.h"
#include "support/fixtures.h"

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Returns four steps in which the host launches work of 9ms on process 8, and waits for it.
std::vector<std::string> stepsWith(const char* process, const char* category, const char* arguments)
{
    std::vector<std::string> events{named("process_name", 8, 0, process)};
    for (int step = 0; step < 4; ++step) {
        const double start = step * 9200.0;
        events.insert(events.end(),
                      {stepMarker(step, start, 9200), hostOp("aten::mm", start + 10, 50),
                       hostOp("aten::_local_scalar_dense", start + 80, 9070),
                       onProcess("8", completeEvent(category, "MatMulV2", start + 100, 9000, arguments, 3))});
    }
    return events;
}

} // namespace

/// Traces of accelerators that are neither GPUs nor TPUs.
class OtherAcceleratorsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void ascendsTasksAreTheAcceleratorsTimeOfTheirOps()
    {
        std::vector<std::string> events = stepsWith("Ascend Hardware", "", R"("Task Type":"AI_CORE")");
        for (int step = 0; step < 4; ++step) {
            constexpr std::string_view kArrow =
                R"({{"ph":"{}","bp":"e","name":"torch_to_npu","cat":"async_npu","id":{},"pid":{},"tid":{},"ts":{}}})";
            events.push_back(fmt::format(kArrow, 's', step + 1, 1, 1, step * 9200 + 30));
            events.push_back(fmt::format(kArrow, 'f', step + 1, 8, 3, step * 9200 + 100));
            events.push_back(
                onProcess("8", completeEvent("", "EVENT_WAIT", step * 9200.0, 9100, R"("Task Type":"EVENT_WAIT")", 4)));
        }
        const IndexPtr index = openBytes(trace(events));
        QCOMPARE(table(index, "op -step 1 -min_accelerator_micros 1 -order_by accelerator_micros",
                       "name accelerator_micros"),
                 Lines{"aten::mm | 9000"});
        QCOMPARE(notesOf(index), "");
        QCOMPARE(keyOf(summaryOf(index).verdict.value_or(Verdict()).bound), "gpu");
    }

    void workOfAnUnknownKindGetsANoteAndTheHostNoBlame()
    {
        for (const auto& events :
             {stepsWith("XPU 0", "new_task", ""), stepsWith("other", "new_task", R"("stream":3)")}) {
            const IndexPtr index = openBytes(trace(events));
            EXPECT_HAS(notesOf(index), "unknown category 'new_task'");
            QCOMPARE(findingsOf(index), QStringList());
            const std::optional<Verdict> verdict = summaryOf(index).verdict;
            QVERIFY(!verdict || keyOf(verdict->bound) != "host");
        }
        QCOMPARE(notesOf(openBytes(trace(stepsWith("logger", "new_task", "")))), "");
    }
};

QTEST_GUILESS_MAIN(OtherAcceleratorsTest)
#include "other_accelerators_test.moc"
