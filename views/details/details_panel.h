#pragma once

#include "views/latest_task.h"
#include "views/workspace.h"

#include <QSplitter>

class QTextBrowser;
class QToolButton;

namespace opscope {

class ElidedLabel;
class SourcePane;
struct SelectionFacts;

/// Shows the details of the selection, with its source code below them.
class DetailsPanel : public QSplitter {
    Q_OBJECT

public:
    explicit DetailsPanel(Workspace& workspace, QWidget* parent = nullptr);

    /// Sets the folder in which to look for the source files that a profile names.
    void setSourceFolder(const QString& folder);
    QSize sizeHint() const override;

Q_SIGNALS:
    void sourceFolderRequested();
    void editorRequested(const QString& path, int line);
    void peakRequested();

protected:
    void changeEvent(QEvent* event) override;

private:
    QWidget* buildSourceBox();
    void refresh();
    void showFacts(const SelectionFacts& facts);
    void showFrame(FrameId frame);
    void follow(const QUrl& link);

    Workspace& m_workspace;
    LatestTask* m_factsTask;
    LatestTask* m_sourceTask;
    QTextBrowser* m_text;
    SourcePane* m_source;
    ElidedLabel* m_sourceTitle;
    QToolButton* m_edit;
    QString m_sourceFolder;
    /// Holds the path of each source file that has been sought, which is empty if it was not found. Searching a large
    /// folder takes seconds, so each file is sought once.
    std::map<StringId, std::string> m_foundPaths;
    QString m_sourcePath;
    FrameId m_frame;
};

} // namespace opscope
