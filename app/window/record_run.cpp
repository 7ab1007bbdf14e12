#include "window/record_run.h"

#include "command/record_request.h"
#include "widgets/qt_text.h"

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>
#include <unistd.h>

#include <csignal>

namespace opscope {

RecordRun::RecordRun(QObject* parent) : QObject(parent)
{
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardInputFile(QProcess::nullDevice());
    // In a group of their own, all of the command's processes can be stopped at once.
    m_process.setChildProcessModifier([] { ::setsid(); });
    // Python holds back what it prints into a pipe.
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("PYTHONUNBUFFERED", "1");
    m_process.setProcessEnvironment(environment);

    connect(&m_process, &QProcess::readyRead, this, &RecordRun::readOutput);
    connect(&m_process, &QProcess::finished, this, [this](int status, QProcess::ExitStatus kind) {
        readOutput();
        if (kind == QProcess::CrashExit)
            end(m_isStopping ? tr("The command was stopped.") : tr("The command was killed by a signal."));
        else
            end(status == 0 ? tr("The command has ended.") : tr("The command has ended with status %1.").arg(status));
    });
    connect(&m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart)
            return;
        m_lastMessage = m_process.errorString();
        end(tr("The command could not be started."));
    });
}

RecordRun::~RecordRun()
{
    constexpr int kGraceMs = 2000;
    m_process.disconnect(this);
    for (int attempt = 0; attempt < 2 && isRunning(); ++attempt) {
        stop();
        m_process.waitForFinished(kGraceMs);
    }
}

void RecordRun::start(const QString& command, const QString& folder, const QStringList& options)
{
    m_unfinishedLine.clear();
    m_lastMessage.clear();
    m_hasRecorded = m_isStopping = false;
    m_process.setWorkingDirectory(folder);
    // As for the Python module, this variable names the program.
    const QString program = qEnvironmentVariable("OPSCOPE", QCoreApplication::applicationFilePath());
    m_process.start(program,
                    QStringList{"record", "--no_diagnosis"} + options + QStringList{"--", "/bin/sh", "-c", command});
}

void RecordRun::stop()
{
    if (const auto group = static_cast<pid_t>(m_process.processId()); group > 0)
        ::kill(-group, std::exchange(m_isStopping, true) ? SIGKILL : SIGTERM);
}

void RecordRun::readOutput()
{
    constexpr qsizetype kLongestMessage = 8192;
    const QString text = m_decoder(m_process.readAll());
    Q_EMIT printed(text);
    QStringList lines = (m_unfinishedLine + text).split('\n');
    m_unfinishedLine = lines.takeLast().right(kLongestMessage);
    for (const QString& line : lines)
        readLine(line);
}

void RecordRun::readLine(const QString& line)
{
    // A message may follow a progress bar that has not ended its line.
    static const QString kOpening = "opscope: ";
    static const QRegularExpression kRecorded("^" + toQt(kRecordedOpening) + R"((.*?)(: steps? \d.*)?$)");
    const qsizetype at = line.indexOf(kOpening);
    if (at < 0 || m_hasRecorded)
        return;
    m_lastMessage = line.mid(at + kOpening.size());
    if (const QRegularExpressionMatch match = kRecorded.match(m_lastMessage); match.hasMatch()) {
        m_hasRecorded = true;
        Q_EMIT recorded(QDir(m_process.workingDirectory()).absoluteFilePath(match.captured(1)));
    }
}

void RecordRun::end(const QString& outcome)
{
    const bool isExpected = m_hasRecorded || m_isStopping;
    Q_EMIT ended(outcome, isExpected ? QString() : m_lastMessage.isEmpty() ? outcome : m_lastMessage);
}

} // namespace opscope
