#pragma once

#include "load/load.h"
#include "readers/recordings.h"
#include "views/latest_task.h"
#include "views/workspace.h"
#include "window/restoring.h"

namespace opscope {

class FileWatch;
class WorkspaceKeeper;

/// Manages the files behind the workspace. It loads them in the background, and a failure leaves the workspace as it
/// was.
class Document : public QObject {
    Q_OBJECT

public:
    enum class Intent : std::uint8_t {
        /// Opens the files as the user left them, or a saved workspace. A lone part of a tfprof recording brings the
        /// other parts from its folder.
        Open,
        /// Acts like `Open`, except that RunMetadata files and op logs are added to an open graph.
        Drop,
        Reload,
        Compare,
    };

    Document(Workspace& workspace, QObject* parent);

    void load(Inputs inputs, Intent intent);
    /// Loads the SQLite export of an Nsight Systems report, and makes that export first if there is none.
    void loadExportOf(const QString& report, Intent intent);
    /// Goes back to the reduced job after some of its ranks have been opened.
    void returnToJob();
    /// Reads the recording and any baseline again. If either fails, both stay as they were.
    void reload();
    /// Gives the recording and any baseline the steps of this `-step_marker`, or their own again if it is empty.
    void useAsStep(const QString& regex);
    /// Goes back to the user's own workspace, after one from a file has taken its place.
    void restoreOwnWorkspace();
    SavedWorkspace savedWorkspace() const;
    WorkspaceKeeper& keeper() const { return *m_keeper; }
    const Inputs& inputs() const { return m_inputs; }
    /// Returns the open files and any baseline, as a command line names them.
    std::vector<std::string> inputWords() const;
    std::vector<std::string> baselineWords() const;
    /// Returns a title that names the open files and any baseline. It is empty while nothing is open.
    QString title() const;
    /// Returns the recording's notes, followed by the baseline's.
    QStringList notes() const;
    /// Returns the task that loads files. Finding the steps runs in `steppingTask`, so that it does not stop a load.
    LatestTask& task() const { return *m_task; }
    LatestTask& steppingTask() const { return *m_stepping; }

Q_SIGNALS:
    /// The task has started to read the files that `title` names.
    void loading(const QString& title);
    /// A load has succeeded. `remark` says what was read beyond what the user named, and may be empty.
    void loaded(opscope::Document::Intent intent, const QString& remark);
    void choiceNeeded(const std::vector<opscope::Recording>& recordings, opscope::Document::Intent intent);
    /// The file to load is an Nsight Systems report, which opens only through `loadExportOf`. `exists` says whether its
    /// export is already there.
    void exportNeeded(const QString& report, bool exists, opscope::Document::Intent intent);
    void changedOnDisk(const QString& path);
    /// Some ranks of a reduced job have been opened in place of that job.
    void ranksOpened();
    /// A workspace from a file is shown in place of the one that the user had made for that recording.
    void ownWorkspaceReplaced(const QString& remark);

private:
    struct Outcome;

    static Outcome work(Inputs inputs, Intent intent, const Inputs& extensible, Progress& progress);
    static void restoreInto(Outcome& outcome, std::optional<SavedWorkspace> sent, Progress& progress);
    void land(Outcome outcome);
    void landOpened(Outcome& outcome);
    void openRanks(const std::vector<std::string>& files, const Link& link);

    Workspace& m_workspace;
    LatestTask* m_task;
    LatestTask* m_stepping;
    /// The step marker that was last asked for is kept here. It counts only while `m_stepping` is busy.
    std::string m_askedMarker;
    WorkspaceKeeper* m_keeper;
    std::optional<SavedWorkspace> m_ownWorkspace;
    FileWatch* m_watch;
    FileWatch* m_baselineWatch;
    Inputs m_inputs;
    Inputs m_baselineInputs;
    /// The recording and the baseline are kept as they were read, whatever step marker the workspace's copies have.
    IndexPtr m_recording;
    IndexPtr m_baseline;
    /// Holds the reduced job whose ranks were last opened, for `returnToJob`. It is none if there is none to return to.
    std::optional<RestoredWorkspace> m_wholeJob;
};

/// Returns the absolute paths of the inputs. The ordered RunMetadata files come first, in their order.
QStringList pathsOf(const Inputs& inputs);
Inputs inputsOf(const QStringList& paths);
/// Returns the name of the first file or folder, and how many more there are.
QString titleOf(const QStringList& paths);

} // namespace opscope
