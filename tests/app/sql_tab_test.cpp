#include "support/expect.h"
#include "support/window_driver.h"

#include "sql/examples.h"
#include "views/sql/result_table.h"
#include "widgets/labels.h"
#include "widgets/query_editor.h"
#include "window/samples.h"

#include <QClipboard>
#include <QMenu>
#include <QToolButton>
#include <QTreeWidget>

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr const char* kEndless = "with recursive n(i) as (select 1 union all select i + 1 from n) ";

/// Drives the SQL tab of a window that has the sample of a GPU open.
struct SqlDriver : WindowDriver {
    SqlDriver() : WindowDriver(false)
    {
        window->open(bundledSamples().front().paths);
        settle();
        showTab(kSqlTab);
    }

    QueryEditor& editor() const { return *find<QueryEditor>(); }
    ResultTable& table() const { return *find<ResultTable>(); }
    QString caption() const { return find<QLabel>("caption")->text(); }
    QString message() const
    {
        const auto* label = find<QLabel>("queryMessage");
        return label->isVisible() ? label->text() : QString();
    }
    QString cell(int row, int column) const { return table().model()->index(row, column).data().toString(); }
    std::size_t litCount() const
    {
        const auto& highlight = timeline().canvas().highlight;
        return highlight ? highlight->slices.size() : 0;
    }

    /// Starts the query, and does not wait for it.
    void start(const QString& query) const
    {
        editor().setPlainText(query);
        QTest::keyClick(&editor(), Qt::Key_Return, Qt::ControlModifier);
    }
    void run(const QString& query) const
    {
        start(query);
        settle();
    }
    void clickCell(int row, int column, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::mouseClick(table().viewport(), Qt::LeftButton, modifiers,
                          table().visualRect(table().model()->index(row, column)).center());
        settle();
    }
};

} // namespace

class SqlTabTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void itOpensOnAnExampleAndOffersTheOthers()
    {
        const SqlDriver driver;
        QCOMPARE(driver.editor().query(), sqlExamples().front().query);
        QVERIFY(driver.table().page()->rowCount() > 10);
        QVERIFY(sqlExamples().size() >= 12);
        for (const SqlExample& example : sqlExamples()) {
            driver.triggerIn("examples", QString::fromUtf8(example.title));
            QCOMPARE(driver.editor().query(), example.query);
            QCOMPARE(driver.message(), "");
            QVERIFY(driver.table().page() != nullptr);
        }
    }

    void theSchemaDescribesAColumnAndInsertsItsName()
    {
        const SqlDriver driver;
        auto* schema = driver.find<QTreeWidget>("schema");
        schema->setCurrentItem(schema->findItems("wall_dur", Qt::MatchRecursive).front());
        EXPECT_HAS(driver.find<QLabel>("schemaHelp")->text(), "mean over the ranks");
        driver.editor().clear();
        driver.press(schema, Qt::Key_Return);
        QCOMPARE(driver.editor().query(), "wall_dur");
    }

    void aMistakeIsMarkedAtItsPlaceUntilTheNextEdit()
    {
        const SqlDriver driver;
        driver.run("select '\u00e9\U0001F600',\n  nmae from slice");
        EXPECT_HAS(driver.message(), "no such column: nmae");
        QCOMPARE(driver.editor().extraSelections().front().cursor.selectedText(), "nmae");
        QTest::keyClick(&driver.editor(), Qt::Key_A);
        QVERIFY(driver.editor().extraSelections().isEmpty());

        driver.run("select name from");
        QCOMPARE(driver.editor().extraSelections().front().cursor.selectedText(), "from");
        driver.run("select 7");
        QCOMPARE(driver.message() + driver.cell(0, 0), "7");
    }

    void rowsLightTheirSlices()
    {
        const SqlDriver driver;
        driver.run("select name, id, launcher_id from kernel order by dur desc limit 5");
        QCOMPARE(driver.litCount(), 10);
        driver.clickCell(1, 0);
        QCOMPARE(driver.litCount(), 2);
        driver.clickCell(3, 0, Qt::ShiftModifier);
        QCOMPARE(driver.litCount(), 6);
        driver.click(driver.find<LinkButton>("lightAll"));
        QCOMPARE(driver.litCount(), 10);

        driver.run("select max(dur), min(id) as slice_id from kernel group by step order by step desc");
        driver.clickCell(0, 0);
        const SliceId slice = driver.workspace().selection().slice;
        QCOMPARE(QString::number(slice.index), driver.cell(0, 1));
        QVERIFY(!driver.details().isEmpty());
        driver.press(&driver.table(), Qt::Key_Return);
        const Canvas& canvas = driver.timeline().canvas();
        const Slices& slices = driver.workspace().profile().slices;
        QVERIFY(canvas.scale.xOf(slices.end(slice)) - canvas.scale.xOf(slices.start[slice]) > canvas.plotPx() / 4);

        driver.run("select id from thread_track");
        QCOMPARE(driver.litCount(), 0);
    }

    void aRowOfAnotherTabBecomesAQueryOfItsSlices()
    {
        const SqlDriver driver;
        driver.showTab(&kOpView);
        driver.clickRow("aten::mm");
        const std::size_t litCount = driver.litCount();
        driver.openContextMenu(driver.tree().viewport(),
                               driver.tree().visualRect(driver.tree().currentIndex()).center());
        driver.trigger("Query Its Slices in SQL");
        QCOMPARE(driver.workspace().tab(), kSqlTab);
        EXPECT_HAS(driver.editor().toPlainText(), "where op = 'aten::mm'\n");
        EXPECT_HAS(driver.caption(), QLocale(QLocale::English).toString(litCount));
        driver.trigger("Back");
        QCOMPARE(driver.workspace().tab(), &kOpView);
    }

    void aLargeResultComesInPages()
    {
        const SqlDriver driver;
        driver.run(QString(kEndless) + "select i from n limit 10000000");
        QCOMPARE(driver.caption(), "Rows 1 to 1,000 of 10,000,000");
        QCOMPARE(driver.table().model()->rowCount(), 1000);
        driver.click(driver.find<QToolButton>("nextPage"));
        QCOMPARE(driver.caption() + ": " + driver.cell(0, 0), "Rows 1,001 to 2,000 of 10,000,000: 1001");
        driver.click(driver.find<QToolButton>("previousPage"));
        QCOMPARE(driver.cell(999, 0), "1000");
        QVERIFY(!driver.find<QToolButton>("previousPage")->isEnabled());
    }

    void anEndlessQueryCanBeStopped()
    {
        const SqlDriver driver;
        driver.start(QString(kEndless) + "select count(*) from n");
        QCOMPARE(driver.caption(), "Running...");
        driver.click(driver.find<QToolButton>("stop"));
        EXPECT_HAS(driver.message(), "stopped");

        driver.start(QString(kEndless) + "select i from n");
        QTRY_COMPARE(driver.caption(), "Rows 1 to 1,000, counting the rest...");
        driver.click(driver.find<QToolButton>("stop"));
        QCOMPARE(driver.caption(), "Rows 1 to 1,000");
        driver.run("select count(*) > 0 from slice");
        QCOMPARE(driver.cell(0, 0), "1");
    }

    void queriesAreRememberedAndRestored()
    {
        SqlDriver driver;
        driver.run("select 'first'");
        driver.run("select 'second'");
        driver.trigger("Back");
        QCOMPARE(driver.editor().toPlainText() + driver.cell(0, 0), "select 'first'first");

        // What is typed and not yet run outlasts a change of the step, and a reload.
        driver.editor().selectAll();
        QTest::keyClicks(&driver.editor(), "select 'draft'");
        driver.workspace().chooseStep(StepId(1));
        driver.trigger("Reload");
        QCOMPARE(driver.editor().query(), "select 'draft'");

        driver.restart();
        driver.window->open(bundledSamples().front().paths);
        driver.settle();
        QCOMPARE(driver.workspace().tab(), kSqlTab);
        QCOMPARE(driver.cell(0, 0), "first");
        driver.triggerIn("history", "select 'second'");
        QCOMPARE(driver.cell(0, 0), "second");
        driver.triggerIn("history", "select 'draft'");
        QCOMPARE(driver.cell(0, 0), "draft");
    }

    void aHiddenTabKeepsToItsOwnQuery()
    {
        const SqlDriver driver;
        driver.showTab(&kOpView);
        driver.workspace().setQuery(std::string(kEndless) + "select i from n limit 1500", {});
        driver.workspace().goBack();
        driver.settle();
        driver.trigger("Forward");
        QCOMPARE(driver.caption(), "Rows 1 to 1,000 of 1,500");

        driver.showTab(&kOpView);
        driver.workspace().reopen(driver.workspace().index(), nullptr);
        driver.showTab(kSqlTab);
        QCOMPARE(driver.caption(), "Rows 1 to 1,000 of 1,500");
    }

    void theRowsAndTheCommandLeaveTheWindow()
    {
        const SqlDriver driver;
        driver.run("select '<b>=1' || char(9) as \"<i>\",\nnull as n, 1.5 as x");
        QCOMPARE(driver.cell(0, 0), "<b>=1\\x09");
        driver.trigger("Copy Rows");
        QCOMPARE(QGuiApplication::clipboard()->text(), "<i>\tn\tx\n<b>=1\\x09\t\t1.5\n");

        const QString path = driver.folder.filePath("rows.csv");
        driver.trigger("CSV");
        driver.chooseFile(path);
        const QString command = driver.window->commandLine();
        const Outcome printed = runShell("\"$OPSCOPE\"" + command.mid(command.indexOf(' ')) + " -output csv");
        QCOMPARE(printed.out, "\"<i>\",\"n\",\"x\"\n\"<b>=1\\x09\",,1.5\n");
        QCOMPARE(contentOf(path.toStdString()), printed.out.toStdString());

        const std::string query = driver.editor().query();
        driver.run("select 1");
        driver.showTab(&kOpView);
        driver.window->applyCommand(command);
        driver.settle();
        QCOMPARE(driver.workspace().tab(), kSqlTab);
        QCOMPARE(driver.editor().query(), query);
        driver.window->applyCommand("opscope sql trace.json -query 'select 2'");
        QCOMPARE(driver.editor().query(), "select 2");
    }
};

QTEST_MAIN(SqlTabTest)
#include "sql_tab_test.moc"
