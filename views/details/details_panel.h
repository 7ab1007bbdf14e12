#pragma once

#include "views/latest_task.h"
#include "views/workspace.h"

#include <QScrollArea>

namespace opscope {

class ElidedLabel;
class LinkButton;
class SourcePane;
struct SelectionFacts;
struct SourceFile;

/// Shows the selection's main figures and its source code, and below them all else that is known about it.
class DetailsPanel : public QScrollArea {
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
    QWidget* buildWhatIfButtons();
    QWidget* buildSourceBox();
    void refresh();
    void showFacts(const SelectionFacts& facts);
    void showCharts(const SelectionFacts& facts);
    void showFrame(FrameId frame);
    void showSource(FrameId frame, SourceFile source);
    void follow(const QString& target);

    Workspace& m_workspace;
    LatestTask* m_factsTask;
    LatestTask* m_sourceTask;
    /// The head and the tail are filled anew for each selection. The buttons and the source lie between them.
    QWidget* m_head;
    QWidget* m_tail;
    QWidget* m_whatIfs;
    SourcePane* m_source;
    ElidedLabel* m_sourceTitle;
    LinkButton* m_findSource;
    LinkButton* m_edit;
    QWidget* m_sourceBox;
    QString m_sourceFolder;
    /// Holds the path of each source file that has been sought, which is empty if it was not found. Searching a large
    /// folder takes seconds, so each file is sought once.
    std::map<StringId, std::string> m_foundPaths;
    QString m_sourcePath;
    FrameId m_frame;
};

} // namespace opscope
