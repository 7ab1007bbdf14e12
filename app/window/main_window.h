#pragma once

#include "command/command.h"
#include "window/document.h"

#include <QMainWindow>

class QStackedWidget;

namespace opscope {

class Banner;
class DetailsPanel;
class Exporter;
class FilterBar;
class Page;
class RecordPanel;
class StatusStrip;
class TabRow;
class TimelineDock;
class TimelinePage;

/// Puts the filter bar, the tabs, the details and the timeline around one workspace. Its menus are made by `Menus`.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    Workspace& workspace() { return m_workspace; }
    Document& document() const { return *m_document; }
    Exporter& exporter() const { return *m_exporter; }
    RecordPanel& recordPanel() const { return *m_recordPanel; }
    Page& currentPage() const;
    TimelineDock& timelineDock() const { return *m_timeline; }
    TimelinePage& timelinePage() const;
    FilterBar& filterBar() const { return *m_filterBar; }

    /// Opens the command's inputs, then applies its baseline and options.
    void start(const Command& command);
    void open(const QStringList& paths, Document::Intent intent = Document::Intent::Open);
    void browse(Document::Intent intent);
    /// Sets the tab and the filter from a command line, whose inputs are ignored. Complains if the line is not a
    /// command.
    void applyCommand(const QString& line);
    /// Returns the command line that gives the current tab, with its inputs.
    QString commandLine() const;
    /// Goes to the Graph tab, unless the timeline is shown already.
    void bringTimelineIntoView();
    void goToMemoryPeak();
    void chooseSourceFolder();
    void setDetailsWanted(bool wanted);
    bool detailsWanted() const { return m_detailsWanted; }
    void complain(const QString& message);

    void restoreSettings();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    /// Takes the requests to open a file that some desktops send to the application.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makePage(Tab tab);
    QWidget* makeSqlPage();
    void buildCentre();
    void buildDetails();
    void buildRecordPanel();
    void connectWorkspace();
    void connectDocument();
    void showLoaded(Document::Intent intent, const QString& remark);
    void showState();
    void showDescription();
    void toggleNotes();
    void showDetails();
    void askBeforeQuitting();

    Workspace m_workspace;
    Document* m_document;
    Exporter* m_exporter;
    StatusStrip* m_status;
    Banner* m_messages;
    Banner* m_notes;
    QStackedWidget* m_centre;
    FilterBar* m_filterBar;
    TabRow* m_tabRow;
    QStackedWidget* m_pages;
    TimelineDock* m_timeline;
    DetailsPanel* m_details;
    QDockWidget* m_dock;
    RecordPanel* m_recordPanel;
    bool m_detailsWanted = true;
    bool m_isQuittingAnyway = false;
    /// Holds the command whose baseline and options `start` still has to apply. It is none when nothing is pending.
    std::optional<Command> m_starting;
};

} // namespace opscope
