#pragma once

#include <QProcess>
#include <QStringDecoder>

namespace opscope {

/// Runs `opscope record` on a shell's command line, as a process of its own.
class RecordRun : public QObject {
    Q_OBJECT

public:
    explicit RecordRun(QObject* parent);
    /// Stops a command that still runs.
    ~RecordRun() override;

    /// Runs the command in `folder`, where its recording gets a new folder. `options` are those of `opscope record`.
    void start(const QString& command, const QString& folder, const QStringList& options);
    /// Asks the command and all that it has started to end. A second call kills them.
    void stop();
    bool isRunning() const { return m_process.state() != QProcess::NotRunning; }
    bool isStopping() const { return m_isStopping; }

Q_SIGNALS:
    /// The command or opscope has written this, on either of its outputs.
    void printed(const QString& text);
    /// The traces in this folder are complete. The command may still run.
    void recorded(const QString& path);
    /// The command has ended. `failure` says why nothing was recorded, and is empty if something was.
    void ended(const QString& outcome, const QString& failure);

private:
    void readOutput();
    void readLine(const QString& line);
    void end(const QString& outcome);

    QProcess m_process;
    QStringDecoder m_decoder{QStringDecoder::Utf8};
    QString m_unfinishedLine;
    QString m_lastMessage;
    bool m_hasRecorded = false;
    bool m_isStopping = false;
};

} // namespace opscope
