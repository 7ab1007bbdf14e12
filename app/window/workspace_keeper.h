#pragma once

#include "window/saved_workspace.h"

#include <QObject>

class QTimer;

namespace opscope {

class Workspace;

/// Writes the workspace to the user's state folder a moment after each change. What was kept for a recording stays as
/// it is until the user changes something.
class WorkspaceKeeper : public QObject {
    Q_OBJECT

public:
    /// `current` returns the workspace as it is to be saved.
    WorkspaceKeeper(Workspace& workspace, std::function<SavedWorkspace()> current, QObject* parent);

    /// Starts to keep changes to the workspace as it is now.
    void start();
    /// Writes any change that is still waiting, and keeps nothing more until `start`.
    void stop();
    /// `flush` writes the workspace if it has changed, and `keepNow` even if it has not.
    void flush();
    void keepNow();

Q_SIGNALS:
    void failed(const QString& message);

private:
    std::function<SavedWorkspace()> m_current;
    QTimer* m_pause;
    /// Holds the text that needs no writing. It is none while nothing is kept.
    std::optional<QByteArray> m_keptText;
};

/// Says whether all inputs are files or folders that exist here, or that are on another host. A pipe or a device cannot
/// be opened again.
bool canOpenAgain(const Inputs& inputs);
/// Returns the file that keeps the workspace of a recording, whether or not it exists.
QString keptWorkspacePathOf(const Inputs& recording);
/// Copies a kept workspace that the next change would replace with another, to a name that ends in `.previous.opscope`.
void setAside(const QString& keptPath);

} // namespace opscope
