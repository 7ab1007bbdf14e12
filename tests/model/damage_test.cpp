#include "support/expect.h"
#include "support/fixtures.h"

#include "diagnosis/summary.h"
#include "fuzz/targets.h"
#include "selection/details.h"
#include "writers/writers.h"

#include <QDirIterator>

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Two sound events around `middle`.
std::string around(const std::string& middle)
{
    return trace({completeEvent("x", "before", 0, 1), middle, completeEvent("x", "after", 20, 2)});
}

std::string repeated(const std::string& part, std::size_t count)
{
    std::string text;
    for (std::size_t i = 0; i < count; ++i)
        text += part;
    return text;
}

} // namespace

/// Damaged, hostile and extreme input.
class DamageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    // Defined below, since moc cannot read raw strings with odd quotes in them.
    void repairs_data();
    void repairs();
    void aNoteHasACountAndTheFirstOffset();
    void whatCannotBeReadCostsOnlyItself();
    void textOutsideTheEventsMayBeBroken();
    void anEditedValueThatCostsTimeEarnsANote();
    void packagingEarnsNoNote();
    void utf16KeepsPairsAndReplacesHalves();
    void textWithoutAMarkIsUtf8();
    void argumentsSurviveAnExport();
    void timesKeepEveryDigit();
    void limitsAreNamed();
    void valuesNearTheEndsOfInt64AreRightOrRefused();
    void aChainOfAMillionOps();
    void aStackOfAHundredThousandFrames();
    void tooManyArrowsAreLeftOutWithANote();
    void stepsTimesAcceleratorsStillAddUp();
    void aNodeMayBeNamedLikeTheRoot();
    void anOpMayBeNamedLikeTheKeyOfAnotherFormat();
    void inputsThatFuzzingFoundStayFixed();
};

void DamageTest::repairs_data()
{
    QTest::addColumn<QByteArray>("event");
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("note");
    const auto add = [](const char* title, const std::string& name, const std::string& arguments, const QString& meant,
                        const QString& note) {
        QTest::newRow(title) << QByteArray::fromStdString(completeEvent("x", name, 10, 5, arguments)) << meant << note;
    };
    add("windows path", R"(C:\data\train\x.py)", "", R"(C:\data\train\x.py)", "backslashes");
    add("path ending in a backslash", R"(C:\temp\)", "", R"(C:\temp\)", "backslashes");
    add("valid escapes", R"(a\tb\u00e9\ud83d\ude00)", "", "a\tbé😀", "");
    add("lone high surrogate", R"(a\ud800)", "", R"(a\ud800)", "");
    add("lone low surrogate", R"(a\udce9)", "", R"(a\udce9)", "");
    add("high surrogate before a letter", R"(a\ud800\u0041)", "", R"(a\ud800\u0041)", "");
    add("escapes beside raw quotes", R"(a\t"b" \"c\u00e9)", "", "a\t\"b\" \"cé", "quotes");
    add("raw quotes", R"(say "hi", "x": 1 ok)", "", R"(say "hi", "x": 1 ok)", "quotes");
    add("raw JSON in a name", R"({"a": "b", "c": 2})", "", R"({"a": "b", "c": 2})", "quotes");
    add("raw JSON in an argument", "n", R"("k":"{"a": "b", "c": [1]}","z":1)", "n", "quotes");
    add("line break", "a\nb", "", "a\nb", "line breaks");
    add("invalid UTF-8", "caf\xe9", "", "caf\uFFFD", "UTF-8");
    add("invalid UTF-8 in a damaged event", "caf\xe9", R"("a":inf)", "caf\uFFFD", "UTF-8");
    add("bare words", "n", R"("a":inf,"b":[NaN, -Infinity],"c":N/A)", "n", "bare word");
    add("no value", "n", R"("a":,"b": )", "n", "missing value");
    add("stray commas", "n", R"(,"a":[1,,2,],)", "n", "comma");
    add("missing comma", "n", R"("a":"b" "c":1)", "n", "comma");
    add("an event inside a valid string", R"(},{\"ph\":\"X\")", R"("list":[{"id":1},{"name":"x","ph":"X"}])",
        R"(},{"ph":"X")", "");
}

void DamageTest::repairs()
{
    QFETCH(QByteArray, event);
    QFETCH(QString, name);
    QFETCH(QString, note);
    const std::string text = around(event.toStdString());
    const auto index = openBytes(text);
    QCOMPARE(outline(ask(index, "op -order_by micros")), name + "=5; after=2; before=1");
    QCOMPARE(notesOf(index).isEmpty(), note.isEmpty());
    EXPECT_HAS(notesOf(index), note);
    for (const std::size_t batchBytes : {1, 7, 90})
        QCOMPARE(notesOf(openBytes(text, {.batchBytes = batchBytes, .threads = 3})), notesOf(index));
}

void DamageTest::aNoteHasACountAndTheFirstOffset()
{
    const std::string text =
        trace({completeEvent("x", "a", 0, 1, R"("v":inf)"), completeEvent("x", "a", 2, 1, R"("v":inf)")});
    EXPECT_HAS(notesOf(openBytes(text)), QString("(2 times, first at byte %1)").arg(text.find("inf")));
}

void DamageTest::whatCannotBeReadCostsOnlyItself()
{
    for (const std::string middle : {R"({"ph":"X","name":"cut)", "garbage", "17", R"({"ph":"X","name":"timeless"})",
                                     R"({"ph":"E","ts":3,"pid":1,"tid":1})"}) {
        const auto index = openBytes(around(middle));
        QCOMPARE(outline(ask(index, "op")), "after=2; before=1");
        QVERIFY(!notesOf(index).isEmpty());
    }
}

void DamageTest::textOutsideTheEventsMayBeBroken()
{
    const auto index = openBytes(
        trace({completeEvent("cpu_op", "a", 0, 1)}, R"("traceName": "C:\logs\x", "distributedInfo": {"rank": 2},)"));
    QCOMPARE(outline(ask(index, "op -account_type_regexes rank2/cpu")), "a=1");
    EXPECT_HAS(notesOf(index), "outside the events");
}

void DamageTest::anEditedValueThatCostsTimeEarnsANote()
{
    EXPECT_HAS(notesOf(openBytes(around(R"({"ph":"X","name":"a","ts":5,"dur":null})"))), "no number");
    const QByteArray edited = QByteArray::fromStdString(contentOf(fixture("stored/timeline_v1.json")))
                                  .replace(R"("cat":"cpu")", R"("cat":"CPU")");
    EXPECT_HAS(notesOf(openBytes(edited.toStdString())), "not summed");
}

void DamageTest::packagingEarnsNoNote()
{
    const std::string text = around("{}");
    const QString wide = QString::fromStdString(text);
    const std::string utf16 = "\xff\xfe" + std::string(reinterpret_cast<const char*>(wide.utf16()), text.size() * 2);
    for (const std::string& bytes : {gzipped(gzipped(text)), gzipped(text.substr(0, 50)) + gzipped(text.substr(50)),
                                     gzipped(utf16), "\xef\xbb\xbf" + text}) {
        QCOMPARE(outline(ask(openBytes(bytes), "op")), "after=2; before=1");
        QCOMPARE(notesOf(openBytes(bytes)), "");
    }
}

void DamageTest::utf16KeepsPairsAndReplacesHalves()
{
    // Some pair of the long name lies across the edge of a chunk, for one of the two paddings.
    for (const QString padding : {"", " "}) {
        const QString name = QString("😀").repeated(20'000);
        const QString text = QChar(QChar::ByteOrderMark) + padding +
                             QString::fromStdString(trace({completeEvent("x", "%1", 0, 1)})).arg(name + QChar(0xD800));
        const auto index = openBytes({reinterpret_cast<const char*>(text.utf16()), 2 * text.toStdU16String().size()});
        QVERIFY(outline(ask(index, "op")) == name + "\uFFFD=1");
    }
}

void DamageTest::textWithoutAMarkIsUtf8()
{
    const std::u16string wide = QString::fromStdString(around("{}")).toStdU16String();
    EXPECT_HAS(refusalOf({reinterpret_cast<const char*>(wide.data()), 2 * wide.size()}), "input: ");
}

void DamageTest::argumentsSurviveAnExport()
{
    const std::string written = R"("text": "a\tb" , "none":{} ,"empty":[ ],"inner":{"opscope.op":[1, {}]},)"
                                R"("half":"\ud800","\u00e9":123456789012345678901234567890, "last":[[]] )";
    const std::vector<std::pair<std::string, std::string>> expected{
        {"text", "a\tb"},      {"none", "{}"},
        {"empty", "[]"},       {"inner", R"({"opscope.op": [1, {}]})"},
        {"half", R"(\ud800)"}, {"é", "123456789012345678901234567890"},
        {"last", "[[]]"},
    };
    IndexPtr index = openBytes(trace({completeEvent("cpu_op", "a", 0, 1, written)}));
    for (int exports = 0; exports < 3; ++exports) {
        QCOMPARE(argumentsOf(index->profile(), SliceId(0)), expected);
        const std::string exported = writeToString([&](Sink& sink) { writeTimeline(ask(index, "graph"), {}, sink); });
        QCOMPARE(QByteArray::fromStdString(exported).count("opscope.op\":0"), 1);
        index = openBytes(exported);
    }
}

void DamageTest::timesKeepEveryDigit()
{
    const auto index = openBytes(
        R"([{"ph":"X","name":"a","ts":1712195495519689.047,"dur":1e-06},{"ph":"X","name":"b","ts":"1712195495519689.048","dur":0.001}])");
    QCOMPARE(index->profile().ticksPerMicro, 1'000'000);
    QCOMPARE(index->profile().slices.start[SliceId(1)], 1000);
    QCOMPARE(outline(ask(index, "op")), "a=1e-06; b=0.001");
}

void DamageTest::limitsAreNamed()
{
    EXPECT_HAS(refusalOf(std::string(1'000'000, '[')), "limit of 200 levels");
    EXPECT_HAS(refusalOf(around(completeEvent("x", "n", 1, 1, "\"a\":" + std::string(1'000'000, '[')))),
               "limit of 200 levels");
    EXPECT_HAS(refusalOf("node { " + repeated("a { ", 100'000)), "limit of 200");
    EXPECT_HAS(refusalOf(around(completeEvent("x", std::string(17 << 20, 'n'), 1, 1))), "limit of 16 MB");
    EXPECT_HAS(refusalOf(std::string("\x0a\x80\x80\x80\x80\x80\x80\x80\x80\x10", 10)), "limit of 256 GB");
    EXPECT_HAS(refusalOf(repeated(gzipped(std::string(16 << 20, ' ')), 64)), "limit of 500 times");
    // In binary, the name alone fills the first look at the file.
    EXPECT_HAS(refusalOf("\x0a\xc7\x9a\x0c\x0a\xc0\x9a\x0c" + repeated("a/", 100'000) + "\x12\x01Z"),
               "limit of 10,000 levels");
    EXPECT_HAS(refusalOf("node { op: 'A' name: '" + repeated("a/", 100'000) + "' }"), "limit of 10,000 levels");
}

void DamageTest::valuesNearTheEndsOfInt64AreRightOrRefused()
{
    constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
    QCOMPARE(outline(ask(openBytes(runMetadataOf({deviceStats("/cpu:0", {{"a", kMost - 5, 7}})})), "op")), "a=7");
    EXPECT_HAS(refusalOf(runMetadataOf({deviceStats("/cpu:0", {{"a", 1, kMost}, {"b", 1, kMost}})})), "limit");
    EXPECT_HAS(refusalOf("node { name: 'v' op: 'VariableV2' attr { key: 'shape' value { shape { dim { size: "
                         "4294967296 } dim { size: 4294967296 } } } } }"),
               "limit of 2^63");
    EXPECT_HAS(notesOf(openBytes(trace({completeEvent("Node", "n_kernel_time", 0, 1,
                                                      R"("op_name":"A","output_size":"9223372036854775813")")}))),
               "limit of 2^63");
    const std::string huge =
        fmt::format("node_stats {{ node_name: 'a' all_start_micros: 1 memory {{ total_bytes: {} }} }}", kMost);
    EXPECT_HAS(refusalOf("dev_stats { device: '/cpu:0' " + huge + huge + " }"), "limit of 2^63");
}

void DamageTest::aChainOfAMillionOps()
{
    constexpr int kLength = 1'000'000;
    std::string graph;
    for (int i = 0; i < kLength; ++i)
        graph += fmt::format("\x0a\x15\x0a\x07{:07}\x12\x01"
                             "A\x1a\x07{:07}",
                             i, i + 1);
    const Report report = ask(openBytes(graph), "graph -max_depth all");
    QCOMPARE(report.rows.back().depth, std::uint32_t{kLength});
    QCOMPARE(report.total(Report::root())[Figure::Ops], kLength);
}

void DamageTest::aStackOfAHundredThousandFrames()
{
    constexpr int kDepth = 100'000;
    std::vector<std::string> events{completeEvent("cpu_op", "a", kDepth, 1)};
    for (int i = 0; i < kDepth; ++i)
        events.push_back(completeEvent("python_function", "m.py(1): f", i, 2 * (kDepth - i) + 1));
    const auto index = openBytes(trace(events));
    QCOMPARE(ask(index, "code -max_depth all").rows.back().depth, std::uint32_t{kDepth});
    QCOMPARE(ask(index, "code -max_depth all", index).rows.size(), std::size_t{kDepth + 1});
}

void DamageTest::tooManyArrowsAreLeftOutWithANote()
{
    constexpr int kCount = 3000;
    std::vector<Record> records{{"p", 1, 1}};
    records.resize(kCount, {"c", 2, 1});
    const auto index = openFiles(
        {{"graph", "node { name: 'p' op: 'P' } node { name: 'c' op: 'C' " + repeated("input: 'p' ", kCount) + "}"},
         {"run", runMetadataOf({deviceStats("/cpu:0", records)})}});
    EXPECT_HAS(notesOf(index), "limit of 4,000,000 arrows");
    QVERIFY(flowsOf(*index).all().empty());
}

void DamageTest::stepsTimesAcceleratorsStillAddUp()
{
    constexpr int kCount = 20'000;
    std::vector<std::string> events;
    for (int i = 0; i < kCount; ++i) {
        events.push_back(completeEvent("user_annotation", "ProfilerStep#" + std::to_string(i), i * 20, 10));
        events.push_back(launch(std::to_string(i), i * 20 + 1, "k", i * 20 + 4, 3, i));
    }
    const Summary summary = summarize({openBytes(trace(events))}, Progress());
    QCOMPARE(summary.accelerators.size(), std::size_t{kCount});
    QCOMPARE(summary.accelerators.back().idle, (Ticks{kCount} * 10 - 3) * 1000);
}

void DamageTest::aNodeMayBeNamedLikeTheRoot()
{
    const auto index = openBytes(runMetadataOf({deviceStats("/cpu:0", {{"_TFProfRoot", 1, 4}})}));
    for (const char* view : {"scope", "graph", "op"})
        QCOMPARE(outline(ask(index, view)), "_TFProfRoot=4");
}

/// An export lists the names of its ops before its events.
void DamageTest::anOpMayBeNamedLikeTheKeyOfAnotherFormat()
{
    for (const std::string name : {"step_stats", "devStats", "stepStatsOfRun", "traceEvents"}) {
        const IndexPtr index = openBytes(trace({completeEvent("cpu_op", name, 0, 4)}));
        const std::string exported = writeToString([&](Sink& sink) { writeTimeline(ask(index, "graph"), {}, sink); });
        QCOMPARE(outline(ask(openBytes(exported), "op")), QString::fromStdString(name + "=4"));
    }
}

/// The targets abort on a fault.
void DamageTest::inputsThatFuzzingFoundStayFixed()
{
    int replayed = 0;
    for (const fuzz::Target& target : fuzz::targets()) {
        for (QDirIterator files(DATA_DIR "/../fuzz/regressions/" + QString(target.name.data()), QDir::Files);
             files.hasNext(); ++replayed) {
            QFile file(files.next());
            QVERIFY(file.open(QFile::ReadOnly));
            target.run(file.readAll().toStdString());
        }
    }
    QVERIFY(replayed > 0);
}

QTEST_GUILESS_MAIN(DamageTest)
#include "damage_test.moc"
