#include "support/expect.h"
#include "support/fixtures.h"

#include <QDir>
#include <QTemporaryDir>

using namespace opscope::test;

/// `opscope record` as a wrapper of any command. tests/frameworks has the tests that need PyTorch and JAX.
class RecordCommandTest : public QObject {
    Q_OBJECT

    /// Stands in for a recorded program, by putting a trace where the recorder would.
    const QString m_savesTrace =
        "zcat '" DATA_DIR "/walkthrough/before/trace.pt.trace.json.gz' > \"$OPSCOPE_RECORD_FOLDER/t.pt.trace.json\"";

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void statusesAndMessages_data()
    {
        QTest::addColumn<QString>("words");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("says");
        const auto add = [](const char* words, int status, const char* says) {
            QTest::newRow(words) << words << status << says;
        };
        add("", 2, "needs a command");
        add("--steps=0 -- true", 2, "from 1 on");
        add("--skip many -- true", 2, "from 0 on");
        add("--into -- true", 2, "--into needs a value");
        add("--epochs 3 true", 2, "no option --epochs");
        add("-- no-such-program", 127, "no-such-program: No such file");
        add("-- /dev/null", 126, "Permission denied");
        add("-- sh -c 'exit 42'", 42, "no Python process loaded the recorder");
        add("--steps 3 python3 -I -c pass", 0, "no Python process loaded the recorder");
        add("python3 -c 'import sys; sys.exit(sys.argv[1] == \"--stop\")' --stop", 1, "neither PyTorch nor JAX");
        add("--into=/dev/null/folder -- sh -c 'exit 5'", 5, "the command runs, but nothing is recorded");
    }

    void statusesAndMessages()
    {
        QFETCH(const QString, words);
        QFETCH(const int, status);
        QFETCH(const QString, says);
        const QTemporaryDir folder;
        const Outcome outcome = runShell("$OPSCOPE record " + words, folder.path());
        QCOMPARE(outcome.status, status);
        EXPECT_HAS(outcome.errors, says);
        QCOMPARE(outcome.out, "");
        QVERIFY(QDir(folder.path()).isEmpty());
    }

    void inputAndOutputAreTheProgramsAndTheDiagnosisFollows()
    {
        const QTemporaryDir folder;
        writeTo(folder.filePath("program"), ("cat; " + m_savesTrace + "; exit 9").toStdString());
        const Outcome outcome = runShell("echo given | $OPSCOPE record --into='a b/c' -- sh program", folder.path());
        QCOMPARE(outcome.status, 9);
        QCOMPARE(outcome.out, "given\n");
        EXPECT_HAS(outcome.errors, "Python code in count_correct holds up the step");
        EXPECT_HAS(outcome.errors, "run: opscope 'a b/c'");
    }

    void anEarlierRecordingIsNeverWrittenOver()
    {
        const QTemporaryDir folder;
        writeTo(folder.filePath("program"), ("echo ran; " + m_savesTrace).toStdString());
        QCOMPARE(runShell("mkdir logs; echo a line > logs/log; $OPSCOPE record --into=logs sh program", folder.path())
                     .status,
                 0);
        const Outcome again = runShell("$OPSCOPE record --into=logs sh program", folder.path());
        QCOMPARE(again.status, 1);
        QCOMPARE(again.out, "");
        EXPECT_HAS(again.errors, "logs: the folder already holds a recording");

        runShell("for turn in 1 2 3; do $OPSCOPE record sh program; done", folder.path());
        QCOMPARE(QDir(folder.path()).entryList({"opscope-20*"}).size(), 3);
    }

    void signalsAreTheProgramsOwn()
    {
        const QTemporaryDir folder;
        writeTo(folder.filePath("signals.py"), R"py(
import os, signal, subprocess, sys
record = [os.environ["OPSCOPE"], "record", "--", sys.executable, "-uc"]
for sent in (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGHUP):
    handling = f"import signal, sys, time; signal.signal({sent:d}, lambda *_: sys.exit(70)); print(); time.sleep(60)"
    with subprocess.Popen(record + [handling], stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(sent, signal.SIG_DFL)) as process:
        process.stdout.readline()
        process.send_signal(sent)
    print(process.returncode)
print(subprocess.run(record + ["import os; os.kill(os.getpid(), 15)"]).returncode, flush=True)
subprocess.run(record + ["import signal; print(signal.getsignal(1) == signal.SIG_IGN)"],
               preexec_fn=lambda: signal.signal(1, signal.SIG_IGN))
)py");
        QCOMPARE(runShell("python3 signals.py", folder.path()).out, "70\n70\n70\n70\n-15\nTrue\n");
    }

    void theProgramsOwnPathAndSitecustomizeStay()
    {
        const QTemporaryDir folder;
        writeTo(folder.filePath("sitecustomize.py"), "VALUE = 'its own'\n");
        const QString program = "python3 -B -c 'import sys, sitecustomize; print(sitecustomize.VALUE, sys.path)'";
        const Outcome plain = runShell("PYTHONPATH=$PWD " + program, folder.path());
        EXPECT_HAS(QString(plain.out), "its own");
        QCOMPARE(runShell("PYTHONPATH=$PWD $OPSCOPE record " + program, folder.path()).out, plain.out);
    }

    void aFrameworkThatTheRecorderCannotUseCostsOnlyTheRecording()
    {
        const QTemporaryDir folder;
        writeTo(folder.filePath("torch.py"), "VALUE = 3\n");
        const Outcome outcome =
            runShell("$OPSCOPE record python3 -B -c 'import torch; print(torch.VALUE)'", folder.path());
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.out, "3\n");
        EXPECT_HAS(outcome.errors, "nothing was recorded: the recorder failed with AttributeError");
    }
};

QTEST_GUILESS_MAIN(RecordCommandTest)
#include "record_command_test.moc"
