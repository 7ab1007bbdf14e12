#include "support/expect.h"
#include "support/fixtures.h"

#include "writers/writers.h"

#include <fmt/format.h>

#include <random>

using namespace opscope;
using namespace opscope::test;

namespace {

const std::array<std::string, 4> kViews{"code", "op", "scope", "graph"};

std::vector<std::string> slicesOf(const Profile& profile)
{
    std::vector<std::string> lines;
    for (const SliceId slice : profile.slices.ids()) {
        const auto picos = [&](Wide ticks) { return ticks * profile.picosPerTick(); };
        lines.push_back(
            fmt::format("{} {} {} {}", profile.name(slice), picos(profile.origin + profile.slices.start[slice]),
                        picos(profile.slices.duration[slice]), profile.strings[profile.deviceOf(slice).name]));
    }
    std::sort(lines.begin(), lines.end());
    return lines;
}

std::string exportOf(const IndexPtr& index)
{
    return writeToString([&](Sink& sink) {
        writeTimeline(ask(index, "graph -max_depth all -step all"), {.redundantDevices = true}, sink);
    });
}

} // namespace

/// What must hold for every recording and every filter. All randomness is seeded.
class PropertiesTest : public QObject {
    Q_OBJECT

    static void addRecordings()
    {
        QTest::addColumn<QString>("name");
        for (const QString& name : traceFixtures() + QStringList{"recorded/towers", "recorded/loop", "recorded/mlp"})
            QTest::newRow(qPrintable(name)) << name;
    }
    static IndexPtr recording()
    {
        QFETCH(QString, name);
        return open(name.toStdString());
    }

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void allViewsHaveOneTotal_data() { addRecordings(); }
    void allViewsHaveOneTotal()
    {
        const IndexPtr index = recording();
        const double endMicros = index->profile().micros(index->profile().end);
        std::vector<std::string> choices{
            "", " -step -1", " -step all -account_type_regexes '.*[Aa]dd.*,.*gpu.*' -bottom_up",
            fmt::format(" -fold_library -time_range {:.3f}:{:.3f}", endMicros / 3, endMicros / 2)};
        for (const Step& step : index->profile().steps)
            choices.push_back(fmt::format(" -step {}", step.number));
        for (const std::string& choice : choices) {
            const Figures total = ask(index, "op" + choice).total(Report::root());
            for (const std::string& view : kViews)
                QVERIFY2(ask(index, view + choice).total(Report::root()) == total, (view + choice).c_str());
        }
    }

    void aTotalIsSelfPlusChildren_data() { addRecordings(); }
    void aTotalIsSelfPlusChildren()
    {
        const IndexPtr index = recording();
        for (const char* command : {"code -max_depth all", "scope -max_depth all -step -1", "graph -max_depth all",
                                    "scope -min_micros 5 -account_displayed_op_only"}) {
            const Report report = ask(index, command);
            for (const RowId row : report.rows.ids()) {
                Figures sum = report.self(row);
                for (const RowId child : report.children(row))
                    sum += report.total(child);
                QVERIFY2(sum == report.total(row), report.name(row).c_str());
            }
        }
    }

    void hidingRowsChangesNoTotal_data() { addRecordings(); }
    void hidingRowsChangesNoTotal()
    {
        const IndexPtr index = recording();
        std::mt19937 random(1);
        for (const std::string& view : kViews) {
            const Report all = ask(index, view + " -max_depth all");
            for (int round = 0; round < 5; ++round) {
                const auto letter = [&] { return static_cast<char>('a' + random() % 26); };
                const Report some =
                    ask(index,
                        fmt::format("{} -max_depth {} -min_micros {} -hide_name_regexes .*{}.* -trim_name_regexes .*{}",
                                    view, random() % 12, random() % 50, letter(), letter()));
                for (const RowId row : some.rows.ids())
                    QVERIFY(some.total(row) == all.figures.total[some.rows[row].node]);
            }
        }
    }

    void rangesAddUpToTheWhole_data() { addRecordings(); }
    void rangesAddUpToTheWhole()
    {
        const IndexPtr index = recording();
        std::mt19937 random(2);
        const auto timeIn = [&](const std::string& range) {
            return ask(index, "op -step all " + range).total(Report::root())[Figure::Time];
        };
        for (int round = 0; round < 8; ++round) {
            const Ticks start = index->profile().slices.start[SliceId(random() % index->profile().slices.size())];
            const auto cut = static_cast<std::int64_t>(index->profile().micros(start)) + 1;
            QCOMPARE(timeIn(fmt::format("-time_range 0:{}", cut)) + timeIn(fmt::format("-time_range {}:1000s", cut)),
                     timeIn(""));
        }
    }

    void exportAndReloadKeepSlicesAndSums_data() { addRecordings(); }
    void exportAndReloadKeepSlicesAndSums()
    {
        const IndexPtr index = recording();
        const IndexPtr again = openBytes(exportOf(openBytes(exportOf(index))));
        QCOMPARE(notesOf(again), "");
        QVERIFY(slicesOf(again->profile()) == slicesOf(index->profile()));
        const std::string inRange = fmt::format("op -max_depth all -min_bytes 1 -time_range 0:{:.0f}",
                                                1 + index->profile().micros(index->profile().end) / 2);
        QCOMPARE(outline(ask(again, inRange), Figure::RequestedBytes),
                 outline(ask(index, inRange), Figure::RequestedBytes));
        for (const std::string view : {"code", "op", "scope"}) {
            for (const char* step : {"all", "-1"}) {
                const std::string command =
                    view + " -max_depth all -threshold_on total -min_micros 0.000001 -step " + step;
                for (const Figure figure :
                     {Figure::CpuTime, Figure::AcceleratorTime, Figure::Runs, Figure::RequestedBytes})
                    QCOMPARE(outline(ask(again, command + (view == "op" ? " -threshold_on self" : "")), figure),
                             outline(ask(index, command + (view == "op" ? " -threshold_on self" : "")), figure));
            }
        }
    }

    void everyPrefixHasANoteOrIsRefused_data()
    {
        QTest::addColumn<QByteArray>("content");
        // Protobuf text is read whole or not at all. Every other form keeps what comes before the cut.
        QTest::addColumn<bool>("keepsItsStart");
        const auto bytesOf = [](const char* name) { return QByteArray::fromStdString(contentOf(fixture(name))); };
        // Text is trimmed, since a prefix that lacks only the final line break is the whole file.
        for (const char* name : {"odd/both_streams.pbtxt", "manual/corrected/run_meta_0"})
            QTest::newRow(name) << bytesOf(name).trimmed() << false;
        for (const char* name : {"odd/clean.json", "stored/timeline_v1.json", "traces/torch_transformer.pt.trace.json"})
            QTest::newRow(name) << bytesOf(name).left(200'000).trimmed() << true;
        QTest::newRow("profile") << bytesOf("recorded/mlp/profile_0") << true;
        QTest::newRow("xspace") << bytesOf("traces/tf2_cnn.xplane.pb").left(100'000) << true;
        QTest::newRow("gzip") << QByteArray::fromStdString(gzipped(contentOf(fixture("odd/clean.json")))) << true;
    }

    void everyPrefixHasANoteOrIsRefused()
    {
        QFETCH(QByteArray, content);
        QFETCH(bool, keepsItsStart);
        // Every prefix of a small fixture is tried, and an even sample of a large one's.
        const qsizetype stride = content.size() < 4000 ? 1 : content.size() / 150;
        qsizetype firstLoadedSize = -1;
        for (qsizetype size = 0; size < content.size(); size += stride) {
            try {
                const IndexPtr index = openBytes(content.left(size).toStdString());
                QVERIFY2(!notesOf(index).isEmpty(), qPrintable(QString::number(size)));
                if (firstLoadedSize < 0)
                    firstLoadedSize = size;
            } catch (const FileError& error) {
                QVERIFY(QString(error.what()).startsWith("input: "));
                QVERIFY2(
                    !keepsItsStart || firstLoadedSize < 0,
                    qPrintable(
                        QString("%1 bytes load, but not %2: %3").arg(firstLoadedSize).arg(size).arg(error.what())));
            }
        }
        if (keepsItsStart)
            QVERIFY(firstLoadedSize >= 0);
        else
            QCOMPARE(refusalOf(content.toStdString()), "loaded");
    }

    void keptSumsGiveWhatAFreshRecordingGives()
    {
        const IndexPtr used = open("recorded/towers");
        for (const std::string view : {"scope", "graph"}) {
            for (const char* options :
                 {"", "-account_displayed_op_only -hide_name_regexes .*conv.*", "", "-step 1",
                  "-step 1 -account_type_regexes Conv2D", "-time_range 0:2ms", "-time_range 0:3ms"}) {
                const std::string command = view + " -max_depth 3 " + options;
                QCOMPARE(outline(ask(used, command)), outline(ask(open("recorded/towers"), command)));
            }
        }
    }

    /// On disk the reader looks ahead in the file, and in memory in its buffer.
    void anXSpaceReadsTheSameHoweverItArrives()
    {
        const std::string whole = contentOf(fixture("traces/tf2_cnn.xplane.pb"));
        std::vector<std::string> inputs{whole, whole.substr(0, whole.size() / 3), whole.substr(0, whole.size() - 1000)};
        std::mt19937 random(5);
        for (int copy = 0; copy < 3; ++copy) {
            std::string& damaged = inputs.emplace_back(whole);
            for (int i = 0; i < 10; ++i)
                damaged[2000 + random() % (whole.size() / 2)] = '\xff';
        }
        for (const std::string& bytes : inputs) {
            const IndexPtr expected = openBytes(bytes, {.batchBytes = 1 << 24, .threads = 1});
            for (const IndexPtr& index :
                 {openBytes(bytes, {.batchBytes = 1, .threads = 1}),
                  openBytes(bytes, {.batchBytes = 3000, .threads = 3}), openFiles({{"input", bytes}})}) {
                QCOMPARE(index->profile().notes.all().size(), expected->profile().notes.all().size());
                QVERIFY(slicesOf(index->profile()) == slicesOf(expected->profile()));
                QCOMPARE(outline(ask(index, "code -max_depth all")), outline(ask(expected, "code -max_depth all")));
            }
        }
    }

    void batchSizeAndThreadsChangeNothing()
    {
        std::string text = contentOf(fixture("traces/torch_transformer.pt.trace.json")).substr(0, 400'000);
        std::mt19937 random(3);
        for (int damage = 0; damage < 3; ++damage) {
            const IndexPtr expected = openBytes(text, {.batchBytes = 1 << 24, .threads = 1});
            for (const ReadSettings& settings :
                 {ReadSettings{.batchBytes = 100, .threads = 1}, ReadSettings{.batchBytes = 3000, .threads = 2},
                  ReadSettings{.batchBytes = 50'000, .threads = 5}}) {
                const IndexPtr index = openBytes(text, settings);
                QCOMPARE(notesOf(index).split('\n'), notesOf(expected).split('\n'));
                QVERIFY(exportOf(index) == exportOf(expected));
            }
            for (int i = 0; i < 40; ++i)
                text[2000 + random() % (text.size() - 2000)] = "\"\\,{}\n\xff:x"[random() % 9];
        }
    }
};

QTEST_GUILESS_MAIN(PropertiesTest)
#include "properties_test.moc"
