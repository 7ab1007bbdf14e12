#pragma once

#include "views/latest_task.h"
#include "views/workspace.h"

#include <QWidget>

class QHBoxLayout;

namespace opscope {

/// One tab. It computes only while it is the current tab, and catches up when it becomes that.
class Page : public QWidget {
    Q_OBJECT

public:
    Page(Workspace& workspace, Tab tab, QWidget* parent);

    /// For the status bar.
    QString status() const { return m_status; }
    LatestTask& task() const { return *m_task; }
    /// The part to put in a picture.
    virtual QWidget* picture() { return this; }
    /// The selected rows, or what else stands for them, as text.
    virtual QString textToCopy() const;

Q_SIGNALS:
    void statusChanged();

protected:
    /// Starts working out what to show for the workspace's question. What is shown stays until then.
    virtual void refresh() = 0;
    /// Drops all that refers to the previous recording.
    virtual void clear() = 0;
    /// Shows why there is nothing to show.
    virtual void explainFailure(const QString& message) = 0;

    /// Fills the page with `body`, and returns the empty row of tools above it.
    QHBoxLayout* layOutWithToolRow(QWidget* body);
    bool isCurrent() const { return m_workspace.tab() == m_tab; }
    void setStatus(const QString& status);
    void markStale();

    Workspace& m_workspace;
    LatestTask* m_task;

private:
    void catchUp();

    Tab m_tab;
    bool m_stale = true;
    QString m_status;
};

} // namespace opscope
