#pragma once

#include <QDockWidget>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace opscope {

class OutputPane;
class RecordRun;

/// Asks for a command and its folder, records it, and shows what it prints. It remembers both, and the last recording.
class RecordPanel : public QDockWidget {
    Q_OBJECT

public:
    RecordPanel();

    /// Shows the panel, ready for a command to be typed.
    void ask();
    /// Records the command again, for a comparison with the last recording.
    void recordAgain();
    bool canRecordAgain() const;
    bool isRunning() const;

Q_SIGNALS:
    /// A recording is complete. `baseline` is the one before it, and is empty unless the user has recorded again.
    void recorded(const QString& path, const QString& baseline);
    void failed(const QString& message);
    /// What `canRecordAgain` or `isRunning` returns may have changed.
    void stateChanged();

private:
    QWidget* buildForm();
    void record(const QString& baseline);
    void stop();
    void onRecorded(const QString& path);
    void showState();

    RecordRun* m_run;
    QLineEdit* m_command;
    QLineEdit* m_folder;
    QLineEdit* m_options;
    QCheckBox* m_stopsProgram;
    QPushButton* m_record;
    QPushButton* m_recordAgain;
    QPushButton* m_stop;
    QLabel* m_status;
    OutputPane* m_output;
    QString m_lastRecording;
    QString m_baseline;
};

} // namespace opscope
