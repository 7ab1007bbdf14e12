#include "support/expect.h"
#include "support/fixtures.h"

#include "query/tables/table.h"
#include "readers/detection.h"
#include "writers/writers.h"

#include <QDirIterator>

using namespace opscope;
using namespace opscope::test;

namespace {

std::string_view formatOf(const QString& path, std::span<const FileFormat> formats)
{
    Progress progress;
    InputFile file(path.toStdString(), progress);
    const FileFormat* format = detect(file, path.toStdString(), Effort::Named, formats).format;
    return format != nullptr ? format->name : "unknown";
}

/// Returns the lines of the product's own source that match, each after the name of its file.
QStringList sourceLinesWith(const QString& pattern)
{
    const QRegularExpression regex(pattern);
    QStringList found;
    for (const char* folder : {"model", "widgets", "views", "app"}) {
        QDirIterator files(QString(DATA_DIR "/../../") + folder, {"*.h", "*.cpp"}, QDir::Files,
                           QDirIterator::Subdirectories);
        while (files.hasNext()) {
            const QStringList lines = QString::fromStdString(contentOf(files.next().toStdString())).split('\n');
            for (const QString& line : lines.filter(regex))
                found += files.fileName() + ": " + line.trimmed();
        }
    }
    return found;
}

} // namespace

/// What must hold for every entry of each registry, and for the layers that they keep apart.
class RegistriesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void theOrderOfFormatsDecidesNothing()
    {
        const std::vector<FileFormat> reversed(fileFormats().rbegin(), fileFormats().rend());
        std::set<std::string_view> seen;
        for (QDirIterator files(DATA_DIR, QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
            const QString path = files.next();
            QVERIFY2(formatOf(path, fileFormats()) == formatOf(path, reversed), qPrintable(path));
            seen.insert(formatOf(path, reversed));
        }
        QVERIFY(seen.size() >= fileFormats().size());
    }

    void everyMeasureIsAColumnASortKeyAndAFieldOfEveryView()
    {
        const IndexPtr index = open("recorded/towers");
        for (const View* view : views()) {
            for (const Measure& measure :
                 view->ownMeasures.empty() ? measures().subspan(kFigureCount) : view->ownMeasures) {
                const std::string command =
                    std::string(view->name) + " -max_depth 2 -order_by " + std::string(measure.key);
                const Report report = ask(index, command, index);
                const std::string field(measure.fieldName());
                const std::string json = writeToString([&](Sink& sink) { writeJson(report, sink); });
                EXPECT_HAS(QString::fromStdString(json), QString::fromStdString('"' + field + "\":"));
                EXPECT_HAS(QString::fromStdString(json), QString::fromStdString("\"baseline_" + field + "\":"));

                const std::vector<TableColumn> columns = Table(report, Table::Reader::Person).columns;
                const bool isShownAsName = !view->aliases.empty() && view->aliases.front() == measure.key;
                QVERIFY2(isShownAsName || std::ranges::count(columns, measure.key, &TableColumn::id) == 1,
                         command.c_str());
            }
        }
    }

    void buildingAnyTreeCanBeCancelledAndTriedAgain()
    {
        for (const View* view : views()) {
            const IndexPtr index = open("recorded/towers");
            Progress stopped;
            stopped.stop();
            QVERIFY_THROWS_EXCEPTION(Cancelled, measureTree(index, view, {}, stopped));
            QVERIFY(measureTree(index, view, {}, Progress()).tree->nodes.size() > 1 || view == &kCollectivesView);
        }
    }

    void theCodeKeepsToTheGlossary()
    {
        // Each of these was a word of our own for something that docs/architecture.md has the field's word for.
        const QString retired = "RunId|RunKind|[Pp]arty|[Pp]arties|[Aa]ttendees?|[Ss]eats?|[Mm]eetings?|[Cc]lues?|Sign|"
                                "Lack|Reach|LatestJob|Windows(?! path)";
        QCOMPARE(sourceLinesWith("\\b(" + retired + ")\\b|[a-z](Party|Parties|Attendee|Seat|Meeting|Clue)"),
                 QStringList());
    }

    void nothingComparesWithOneView()
    {
        QCOMPARE(sourceLinesWith("[!=]= *&k[A-Za-z]+View|&k[A-Za-z]+View *[!=]="), QStringList());
        QVERIFY(!sourceLinesWith("&k[A-Za-z]+View").isEmpty());
    }

    void aFolderIncludesOnlyThoseBeforeIt()
    {
        // A folder may include those before it, except that only `load` knows the readers.
        const QStringList folders{"base",     "profile",   "passes",    "measures", "steps",  "costs",   "memory",
                                  "ranks",    "schedule",  "readers",   "load",     "query",  "compare", "command",
                                  "timeline", "diagnosis", "selection", "sql",      "writers"};
        const QDir model(QDir(DATA_DIR "/../../model").canonicalPath());
        const QRegularExpression include("#include \"(\\w+)/");
        int includeCount = 0;
        for (QDirIterator files(model.path(), {"*.h", "*.cpp"}, QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();) {
            const QString path = files.next();
            const QString layer = model.relativeFilePath(path).section('/', 0, 0);
            QVERIFY2(folders.contains(layer), qPrintable(path));
            for (const auto& match : include.globalMatch(QString::fromStdString(contentOf(path.toStdString())))) {
                const QString included = match.captured(1);
                const bool isAllowed = included == "readers" ? layer == "readers" || layer == "load"
                                                             : folders.indexOf(included) <= folders.indexOf(layer);
                QVERIFY2(isAllowed, qPrintable(path + " includes " + included));
                ++includeCount;
            }
        }
        QVERIFY(includeCount > 100);
    }
};

QTEST_GUILESS_MAIN(RegistriesTest)
#include "registries_test.moc"
