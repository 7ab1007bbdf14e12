#include "support/expect.h"
#include "support/fixtures.h"

#include <QDir>
#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>

using namespace opscope::test;

/// The command line's contract, on the real program.
class TerminalTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void statuses_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("says");
        const auto add = [](const char* line, int status, const char* says) {
            QTest::newRow(line) << line << status << says;
        };
        add("op recorded/mlp --max_depth=3 --min_micros 1.5ms -show_name_regexes a{1,2}", 0, "");
        add("op nowhere", 1, "nowhere: cannot read it: No such file");
        add("op odd", 1, "recordings");
        add("op recorded/mlp odd/clean.json", 1, "cannot be opened as one");
        add("op recorded/mlp -output file:outfile=/dev/full", 1, "No space left");
        add("op odd/clean.json -output file:outfile=odd/clean.json", 1, "will not be overwritten");
        for (const char* line : {"op nowhere -output csv:outfile=no/out", "reduce nowhere -output file:outfile=no/out",
                                 "shell nowhere -output json:outfile=no/out"})
            add(line, 1, "no/out: cannot write it: No such file");
        add("advise nowhere -output html:outfile=odd", 1, "odd: cannot write it: Is a directory");
        add("op", 2, "no profile");
        add("op recorded/mlp -show_name_regexes (", 2, "missing )");
        add("op recorded/mlp -step 99", 2, "the steps are 0");
        add("op recorded/mlp -max_dept 3", 2, "unknown option -max_dept");
        add("op recorded/mlp --checkpoint_path=x", 1, "x.index");
        add("op recorded/mlp -output timeline:outfile=x", 2, "no timeline");
        add("graph recorded/mlp -output timeline:outfile=-", 0, "-max_depth all keeps them");
        add("op recorded/mlp -order_by delta", 2, "baseline");
        add("op recorded/mlp --fail_above=5%", 2, "baseline");
        add("recorded/mlp", 2, "no display");
        add("op recorded/mlp --baseline=odd/clean.json", 0, "the baseline has no steps");
        add("op recorded/mlp --baseline=recorded/mlp --fail_above=5%", 0, "");
        add("scope traces/torch_transformer_slow.pt.trace.json.gz --baseline=traces/torch_transformer.pt.trace.json.gz "
            "--fail_above=5%",
            3, "regression");
    }

    void statuses()
    {
        QFETCH(QString, line);
        QFETCH(int, status);
        QFETCH(QString, says);
        const Outcome outcome = runProgram(line.split(' '));
        QCOMPARE(outcome.status, status);
        QCOMPARE(outcome.errors.isEmpty(), says.isEmpty());
        EXPECT_HAS(outcome.errors, says);
        QCOMPARE(outcome.out.isEmpty(), status == 1 || status == 2);
    }

    void helpAndVersion()
    {
        EXPECT_HAS(runProgram({"--help"}).out, "-account_displayed_op_only");
        QCOMPARE(runProgram({"--version"}).out, "opscope " OPSCOPE_VERSION "\n");
    }

    void standardInputAndFileUrls()
    {
        const QByteArray expected = runProgram({"op", "forms/run 1, café.bin.gz"}).out;
        EXPECT_HAS(expected, "MatMul");
        QCOMPARE(runProgram({"op", "-"}, QByteArray::fromStdString(contentOf(fixture("forms/run 1, café.bin")))).out,
                 expected);
        QCOMPARE(runProgram({"op", QUrl::fromLocalFile(DATA_DIR "/forms/run 1, café.bin.gz").toEncoded()}).out,
                 expected);
    }

    void anEmptyXSpacePointsToItsExport()
    {
        const QTemporaryDir folder;
        EXPECT_HAS(runShell("touch h.xplane.pb h.trace.json.gz; $OPSCOPE op h.xplane.pb", folder.path()).errors,
                   "2 GB limit; open h.trace.json.gz instead");
    }

    void theShellKeepsOnlyWhatIsSet()
    {
        const Outcome outcome = runProgram({"--profile_path=recorded/mlp/profile_0.gz"},
                                           "set -max_depth 0 -order_by micros\n   \nop -show_name_regexes 'no "
                                           "such|none'\nnonsense\nop -step 42\nop\nquit\nop\n");
        QCOMPARE(outcome.status, 2);
        QCOMPARE(outcome.out.count("node name"), 2);
        QCOMPARE(outcome.out.count("MatMul"), 1);
        EXPECT_HAS(outcome.out, QRegularExpression("-order_by +micros"));
        EXPECT_HAS(outcome.errors, "unknown command 'nonsense'");
    }

    void theShellKeepsItsLimitOnRegressions()
    {
        const QStringList words{"shell", "traces/torch_transformer_slow.pt.trace.json.gz",
                                "--baseline=traces/torch_transformer.pt.trace.json.gz", "--fail_above=5%"};
        QCOMPARE(runProgram(words, "op\n").status, 3);
        QCOMPARE(runProgram(words, "set --fail_above=500%\nop\n").status, 0);
    }

    void anEmptyStateFolderMeansTheUsualOne()
    {
        const QTemporaryDir home;
        const Outcome outcome =
            runShell("printf 'op\\nquit\\n' | HOME=$PWD XDG_STATE_HOME= "
                     "python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' $OPSCOPE shell " DATA_DIR
                     "/recorded/mlp > /dev/null; find . -type f",
                     home.path());
        QCOMPARE(outcome.out, "./.local/state/opscope/history\n");
    }

    void hostileNamesStayText()
    {
        const QByteArray input = QByteArray::fromStdString(
            trace({completeEvent("x", R"(=cmd(\"a\"))", 0, 2), completeEvent("x", R"(z\u202e)", 3, 1),
                   completeEvent("x", R"(\u001b[2J\u009b\n)", 5, 1)}));
        for (const char* command : {"op", "scope", "advise"}) {
            const QString text = runProgram({command, "-"}, input).out;
            EXPECT_HAS(text, "[2J");
            QVERIFY(!text.contains(QChar(0x1b)) && !text.contains(QChar(0x9b)) && !text.contains(QChar(0x202e)));
        }
        EXPECT_HAS(runProgram({"op", "-", "-output", "csv"}, input).out, "\n\"'=cmd(\"\"a\"\")\",1,2,");
        QCOMPARE(QJsonDocument::fromJson(runProgram({"op", "-", "-output", "json"}, input).out)["rows"][1]["name"]
                     .toString(),
                 "\x1b[2J\u009b\n");
    }

    void aFailedWriteLeavesTheOldFile()
    {
        const QTemporaryDir folder;
        const Outcome outcome =
            runShell("echo old > out; ulimit -f 1; $OPSCOPE scope '" DATA_DIR "/recorded/mlp' -output json:outfile=out",
                     folder.path());
        QCOMPARE(outcome.status, 1);
        EXPECT_HAS(outcome.errors, "out: cannot write it");
        QCOMPARE(runShell("cat out; ls -A", folder.path()).out, "old\nout\n");
    }

    void aFileOnStandardInputIsNotOverwritten()
    {
        const QTemporaryDir folder;
        writeTo(folder.filePath("in.json"), trace({hostOp("a", 0, 1)}));
        const Outcome outcome = runShell("$OPSCOPE op - -output csv:outfile=in.json < in.json", folder.path());
        QCOMPARE(outcome.status, 1);
        EXPECT_HAS(outcome.errors, "will not be overwritten");
        QCOMPARE(contentOf(folder.filePath("in.json").toStdString()), trace({hostOp("a", 0, 1)}));
    }

    void aNamedPipeGetsTheWholeReport()
    {
        const QTemporaryDir folder;
        EXPECT_HAS(runShell("mkfifo out; cat out & $OPSCOPE op '" DATA_DIR
                            "/odd/clean.json' -output csv:outfile=out; wait",
                            folder.path())
                       .out,
                   "aten::mm");
    }

    void aHangUpDuringAWriteLeavesNothing()
    {
        // Each row of the scope view spells out its whole path, so this small trace has a report of 500 MB.
        std::vector<std::string> nested;
        for (int depth = 0; depth < 1000; ++depth)
            nested.push_back(completeEvent("x", std::string(1000, 'n'), depth, 2 * (1000 - depth)));
        const QTemporaryDir folder;
        writeTo(folder.filePath("in.json"), trace(nested));
        const char* const script = R"sh(mkdir to
            env --default-signal=HUP $OPSCOPE scope in.json -max_depth all -output csv:outfile=to/out &
            until [ "$(awk '/^wchar/ {print $2}' /proc/$!/io)" -gt 1000000 ]; do :; done
            kill -HUP $!; wait $!; echo $?; ls -A to)sh";
        const Outcome outcome = runShell(script, folder.path());
        QCOMPARE(outcome.out, "130\n");
    }

    void aFlameChartLaysChildrenEndToEnd()
    {
        const QByteArray input =
            QByteArray::fromStdString(runMetadataOf({deviceStats("/cpu:0", {{"s/a", 1, 3}, {"s/b", 9, 4}})}));
        QStringList slices;
        for (const auto& entry :
             QJsonDocument::fromJson(
                 runProgram({"scope", "-", "-output", "timeline:outfile=-"}, input).out)["traceEvents"]
                 .toArray()) {
            if (const QJsonValue event = entry; event["ph"] == "X")
                slices += QString("%1 %2 %3+%4")
                              .arg(event["name"].toString())
                              .arg(event["pid"].toInt())
                              .arg(event["ts"].toInt())
                              .arg(event["dur"].toInt());
        }
        QCOMPARE(slices.join(", "), "_TFProfRoot 0 0+7, s 1 0+7, s/a 2 0+3, s/b 2 3+4");
    }

    void picturesAndPprofNeedNoDisplay()
    {
        const QTemporaryDir folder;
        const Outcome picture =
            runProgram({"graph", "recorded/towers", "-output", "png:outfile=" + folder.filePath("a.png")});
        QCOMPARE(picture.errors, "");
        QCOMPARE(picture.status, 0);
        const QImage image(folder.filePath("a.png"));
        QVERIFY(!image.isNull());
        QVERIFY(!image.isGrayscale());
        QCOMPARE(runProgram({"code", "recorded/towers", "-output", "pprof:outfile=" + folder.filePath("a.gz")}).status,
                 0);
        QVERIFY(contentOf(folder.filePath("a.gz").toStdString()).find("towers:tower (gradient)") != std::string::npos);
    }

    void adviceAsJson()
    {
        const QJsonDocument advice =
            QJsonDocument::fromJson(runProgram({"advise", "recorded/mlp", "-output", "json"}).out);
        QVERIFY(advice["accelerator_micros"].isNull());
        QCOMPARE(advice["top_op_types"][0]["name"].toString(), "MatMul");
    }

    void littleMemoryGivesAMessage()
    {
#ifdef __SANITIZE_ADDRESS__
        QSKIP("AddressSanitizer cannot run under a limit on address space");
#endif
        const Outcome bomb =
            runShell("head -c 300000000 /dev/zero | tr '\\0' ' ' | gzip | (ulimit -v 2000000; $OPSCOPE op -)");
        EXPECT_HAS(bomb.errors, "limit of 500 times");
        const Outcome endless =
            runShell(R"((echo '['; yes '{"ph":"X","name":"a","ts":1},') | (ulimit -v 400000; $OPSCOPE op -))");
        QCOMPARE(endless.status, 1);
        EXPECT_HAS(endless.errors, "not enough memory");
    }

    void underNohupAHangUpIsIgnored()
    {
        const Outcome outcome =
            runShell("(sleep 2; cat odd/clean.json) | timeout --preserve-status -s HUP 1 nohup $OPSCOPE op -");
        QCOMPARE(outcome.status, 0);
        EXPECT_HAS(outcome.out, "aten::mm");
    }

    void anInterruptEndsAWaitForInput()
    {
        const Outcome outcome = runShell("sleep 3 | timeout --preserve-status -s INT 1 $OPSCOPE op -");
        QCOMPARE(outcome.status, 130);
        EXPECT_HAS(outcome.errors, "interrupted");
    }

    void sqlRunsFromTheCommandLineAndAtThePrompt()
    {
        const QString input = QString::fromStdString(fixture("recorded/towers"));
        const QString query = "select count(*) > 0 as \"has\" from slice where op = 'Conv2D'";
        QCOMPARE(runProgram({"sql", input, "-query", query}).out, "has\n  1\n");
        EXPECT_HAS(runProgram({"sql", input, "-query", "-- A comment\n" + query, "-output", "json"}).out,
                   "{\"columns\":[\"has\"],\"notes\":[");

        const QString lines = QString("sql %1\nsql select 1 +\nset -output csv -step 0\nsql %1;\n"
                                      "sql -query 'select 2 as b' -output stdout\n")
                                  .arg(query);
        const Outcome prompt = runProgram({"shell", input}, lines.toUtf8());
        QCOMPARE(prompt.out, "has\n  1\n\"has\"\n1\nb\n2\n");
        QCOMPARE(prompt.status, 2);
        EXPECT_HAS(prompt.errors, "incomplete input");
        EXPECT_HAS(runProgram({"sql", "--help"}).out, "`launcher_id` (integer)");
    }

    void sqlRefusesWhatItWouldIgnoreBeforeItLoads()
    {
        for (const auto& [words, message] : std::vector<std::pair<QStringList, const char*>>{
                 {{"sql"}, "sql needs a query"},
                 {{"sql", "-query", "select nmae from slice"},
                  "no such column: nmae\n  select nmae from slice\n         ^^^^"},
                 {{"sql", "-query", "select 1", "-step", "2"}, "sql takes no -step"},
                 {{"sql", "-query", "select 1", "--baseline=other"}, "no baseline"},
                 {{"sql", "-query", "select 1", "-output", "html"}, "sql writes text, json or csv"},
                 {{"op", "-query", "select 1"}, "-query goes with the command sql"}}) {
            const Outcome outcome = runProgram(words + QStringList{"no such file"});
            QCOMPARE(outcome.status, 2);
            EXPECT_HAS(outcome.errors, message);
        }
    }

    void aQueryThatFailsLateLeavesAnExistingFile()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("rows.csv");
        writeTo(path, "kept");
        const Outcome outcome =
            runProgram({"sql", QString::fromStdString(fixture("recorded/towers")), "-query",
                        "select json(iif(id < 50, '1', '{')) from slice", "-output", "csv:outfile=" + path});
        QCOMPARE(outcome.status, 2);
        EXPECT_HAS(outcome.errors, "malformed JSON");
        QCOMPARE(contentOf(path.toStdString()), "kept");
    }

    /// In a `console` block of the manual, each `$ opscope` line must print the lines below it.
    void theManualsCommandsPrintWhatItShows()
    {
        const QDir root(DATA_DIR "/../..");
        QStringList pages{"README.md"};
        for (const QString& name : QDir(root.filePath("docs")).entryList({"*.md"}))
            pages += "docs/" + name;
        const QRegularExpression example(R"(^\$ opscope((?:\\\n|.)*)\n((?:(?!\$ |```).*\n)*))",
                                         QRegularExpression::MultilineOption);
        int count = 0;
        for (const QString& page : pages) {
            for (const auto& match :
                 example.globalMatch(QString::fromStdString(contentOf(root.filePath(page).toStdString())))) {
                QCOMPARE(QString(runShell("exec 2>&1; $OPSCOPE" + match.captured(1), root.path()).out),
                         match.captured(2));
                ++count;
            }
        }
        QVERIFY(count >= 5);
    }
};

QTEST_GUILESS_MAIN(TerminalTest)
#include "terminal_test.moc"
