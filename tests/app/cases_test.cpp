#include "support/expect.h"
#include "support/fixtures.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTemporaryDir>

using namespace opscope::test;

/// Runs the reference cases of tests/data/cases through the real program.
class CasesTest : public QObject {
    Q_OBJECT

    QJsonObject m_case;

    Outcome run(const QString& command, const QStringList& more = {}) const
    {
        QStringList words = command.split(' ');
        for (const auto& input : m_case["input"].toArray()) {
            const QString flag = input.toString().startsWith("--") ? input.toString().section('=', 0, 0) + "=" : "";
            QStringList paths =
                flag.isEmpty() ? QStringList{input.toString()} : input.toString().mid(flag.size()).split(',');
            for (QString& path : paths)
                path = QString::fromStdString(fixture(path.toStdString()));
            words += flag + paths.join(',');
        }
        return runProgram(words + more);
    }
    Outcome run(const QStringList& more) const { return run(m_case["command"].toString(), more); }

    void checkRows() const
    {
        const QJsonArray rows = QJsonDocument::fromJson(run(QStringList{"-output", "json"}).out)["rows"].toArray();
        const QJsonArray expected = m_case["rows"].toArray();
        QCOMPARE(rows.size(), expected.size());
        for (int i = 0; i < rows.size(); ++i) {
            for (const QString& key : expected[i].toObject().keys())
                QCOMPARE(rows[i][key], expected[i][key]);
        }
        if (m_case.contains("text"))
            QCOMPARE(QString(run(QStringList()).out).trimmed(), m_case["text"].toString().trimmed());
    }

    void checkLines() const
    {
        static const QRegularExpression kPadding(R"((?<=\S) +)");
        QStringList lines = QString(run(QStringList()).out).replace(kPadding, " ").split('\n', Qt::SkipEmptyParts);
        const QStringList expected = m_case["lines"].toVariant().toStringList();
        if (!m_case["complete"].toBool())
            lines.removeIf([&](const QString& line) { return !expected.contains(line); });
        QCOMPARE(lines, expected);
    }

    void checkSums() const
    {
        const Outcome outcome = run("op -max_depth all -output json -step " + m_case["step"].toString("all"));
        QCOMPARE(outcome.status, 0);
        const QJsonObject expected = m_case["ops"].toObject();
        int found = 0;
        for (const auto& entry : QJsonDocument::fromJson(outcome.out)["rows"].toArray()) {
            const QJsonObject row = entry.toObject();
            const QJsonObject figures = expected[row["name"].toString()].toObject();
            found += expected.contains(row["name"].toString()) ? 1 : 0;
            QVERIFY(expected.contains(row["name"].toString()) || row["exec_micros"].toDouble() == 0);
            for (const QString& key : figures.keys()) {
                // A key that is missing would read as 0.
                QVERIFY2(row[key].isDouble(), qPrintable(key));
                QVERIFY2(std::abs(row[key].toDouble() - figures[key].toDouble()) <=
                             (key == "run_count" ? 0 : m_case["tolerance_micros"].toDouble()),
                         qPrintable(row["name"].toString()));
            }
        }
        QCOMPARE(found, expected.size());
        if (m_case.contains("note"))
            QCOMPARE(!outcome.errors.isEmpty(), m_case["note"].toBool());
    }

    void checkRefusal() const
    {
        const Outcome outcome = run(QString("op"));
        QCOMPARE(outcome.status, 1);
        QVERIFY(outcome.out.isEmpty());
        const QString name = m_case["input"][0].toString().section('/', -1);
        EXPECT_HAS(outcome.errors, name);
        EXPECT_HAS(outcome.errors.section(name, 1), QRegularExpression(m_case["says"].toString()));
    }

    void checkTimeline() const
    {
        const Outcome outcome = run(QStringList{"-output", "timeline:outfile=-"});
        QCOMPARE(outcome.status, 0);
        QHash<QString, int> unmatched;
        const auto keyOf = [](const QJsonValue& name, const QJsonValue& start, const QJsonValue& length) {
            return QString("%1 %2 %3").arg(name.toString()).arg(start.toInteger()).arg(length.toInteger());
        };
        for (const auto& entry : QJsonDocument::fromJson(outcome.out)["traceEvents"].toArray()) {
            const QJsonObject event = entry.toObject();
            unmatched[keyOf(event["name"], event["ts"], event["dur"])] += event["ph"] == "X" ? 1 : 0;
            QVERIFY(event["ph"] != "X" ||
                    !event["name"].toString().contains(QRegularExpression(m_case["absent"].toString("$^"))));
        }
        for (const auto& entry : m_case["slices"].toArray()) {
            const QJsonArray wanted = entry.toArray();
            QVERIFY2(--unmatched[keyOf(wanted[0], wanted[1], wanted[2])] >= 0, qPrintable(wanted[0].toString()));
        }
    }

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void reference_data()
    {
        QTest::addColumn<QJsonObject>("given");
        for (const QString& file : QDir(DATA_DIR "/cases").entryList({"*.jsonl.gz"})) {
            int number = 0;
            for (const QByteArray& line :
                 QByteArray::fromStdString(contentOf(fixture("cases/" + file.toStdString()))).trimmed().split('\n'))
                QTest::addRow("%s %d", qPrintable(file.section('.', 0, 0)), ++number)
                    << QJsonDocument::fromJson(line).object();
        }
    }

    void reference()
    {
        QFETCH(QJsonObject, given);
        m_case = given;
        const QMap<QString, void (CasesTest::*)() const> checks{{"tfprof", &CasesTest::checkRows},
                                                                {"report", &CasesTest::checkLines},
                                                                {"sums", &CasesTest::checkSums},
                                                                {"refusal", &CasesTest::checkRefusal},
                                                                {"timeline", &CasesTest::checkTimeline}};
        QVERIFY(checks.contains(given["kind"].toString()));
        (this->*checks[given["kind"].toString()])();
    }
};

QTEST_GUILESS_MAIN(CasesTest)
#include "cases_test.moc"
