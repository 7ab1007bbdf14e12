#pragma once

#include "views/latest_task.h"
#include "views/workspace.h"

#include <QWidget>

class QHBoxLayout;

namespace opscope {

/// A page is the content of one tab. It computes only while it is shown, and catches up when it comes into view.
class Page : public QWidget {
    Q_OBJECT

public:
    Page(Workspace& workspace, Tab tab, QWidget* parent);

    /// Returns the text that the status bar shows for this page.
    QString status() const { return m_status; }
    LatestTask& task() const { return *m_task; }
    /// Returns the part of the page that an exported picture shows.
    virtual QWidget* picture() { return this; }
    /// Returns the text to copy: the selected rows, or whatever stands for them on this page.
    virtual QString textToCopy() const;

Q_SIGNALS:
    void statusChanged();

protected:
    /// Starts working out what to show for the workspace's question. What is shown stays until the result lands.
    virtual void refresh() = 0;
    /// Drops all that refers to the previous recording.
    virtual void clear() = 0;
    /// Shows why there is nothing to show.
    virtual void explainFailure(const QString& message) = 0;

    virtual bool isShown() const { return isCurrent(); }
    void focusInEvent(QFocusEvent* event) override;

    /// Fills the page with `body`, and returns the empty row of tools above it, which has a widget of its own.
    QHBoxLayout* layOutWithToolRow(QWidget* body);
    bool isCurrent() const { return m_workspace.tab() == m_tab; }
    void setStatus(const QString& status);
    void markStale();

    Workspace& m_workspace;
    LatestTask* m_task;
    /// This widget takes the focus that the page is given. As a focus proxy, it would make Tab skip those before it.
    QWidget* m_mainWidget = nullptr;

private:
    void catchUp();

    Tab m_tab;
    bool m_stale = true;
    QString m_status;
};

} // namespace opscope
