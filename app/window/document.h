#pragma once

#include "load/load.h"
#include "readers/recordings.h"
#include "views/latest_task.h"
#include "views/workspace.h"

namespace opscope {

class FileWatch;

/// The files behind the workspace. It loads in the background, and a failure leaves the workspace as it was.
class Document : public QObject {
    Q_OBJECT

public:
    enum class Intent : std::uint8_t {
        /// A lone part of a tfprof recording brings the others from its folder.
        Open,
        /// Like `Open`, but runs and op logs are added to an open graph.
        Drop,
        Reload,
        Compare,
    };

    Document(Workspace& workspace, QObject* parent);

    void load(Inputs inputs, Intent intent);
    /// Loads the export of a report of Nsight Systems, which is made first if there is none.
    void loadExportOf(const QString& report, Intent intent);
    /// After a rank of a reduced job has been opened, goes back to that job.
    void returnToJob();
    /// Reads the baseline again too. If either fails, both stay as they were.
    void reload();
    /// Gives the recording and any baseline the steps of this `-step_marker`, or their own again if it is empty.
    void useAsStep(const QString& regex);
    const Inputs& inputs() const { return m_inputs; }
    /// The open files and any baseline, as a command line names them.
    std::vector<std::string> inputWords() const;
    std::vector<std::string> baselineWords() const;
    /// Empty while nothing is open.
    QString title() const;
    /// The recording's, then the baseline's.
    QStringList notes() const;
    /// Finding the steps is work of its own, so that it does not stop a load.
    LatestTask& task() const { return *m_task; }
    LatestTask& steppingTask() const { return *m_stepping; }

Q_SIGNALS:
    /// The job has started to read these files.
    void loading(const QString& title);
    /// `remark` says what was read beyond what the user named; it may be empty.
    void loaded(opscope::Document::Intent intent, const QString& remark);
    void choiceNeeded(const std::vector<opscope::Recording>& recordings, opscope::Document::Intent intent);
    /// The load has failed on a report of Nsight Systems, for which `loadExportOf` would help.
    void exportNeeded(const QString& report, bool exists, opscope::Document::Intent intent);
    void changedOnDisk(const QString& path);
    /// Some ranks of a reduced job have taken its place.
    void ranksOpened();

private:
    struct Outcome;

    static Outcome work(Inputs inputs, Intent intent, const Inputs& extensible, Progress& progress);
    void land(Outcome outcome);
    void openRanks(const std::vector<std::string>& files, const Link& link);

    Workspace& m_workspace;
    LatestTask* m_task;
    LatestTask* m_stepping;
    /// This is the step marker that was last asked for. It counts only while `m_stepping` is busy.
    std::string m_askedMarker;
    FileWatch* m_watch;
    FileWatch* m_baselineWatch;
    Inputs m_inputs;
    Inputs m_baselineInputs;
    /// As they were read, whatever step marker the workspace's have.
    IndexPtr m_recording;
    IndexPtr m_baseline;
    /// The reduced job that the open ranks are from; null if they are from none.
    IndexPtr m_wholeJob;
    Inputs m_wholeJobInputs;
};

/// Runs first, in their order.
QStringList pathsOf(const Inputs& inputs);
Inputs inputsOf(const QStringList& paths);
/// The name of the first file or folder, and how many more there are.
QString titleOf(const QStringList& paths);

} // namespace opscope
