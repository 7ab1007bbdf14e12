#include "window/main_window.h"

#include "base/words.h"
#include "views/details/details_panel.h"
#include "views/loading_strip.h"
#include "views/sql/sql_page.h"
#include "views/summary/summary_page.h"
#include "views/tables/report_tree.h"
#include "views/tables/table_page.h"
#include "views/timeline/timeline_navigator.h"
#include "views/timeline/timeline_page.h"
#include "views/welcome_page.h"
#include "views/what_if_strip.h"
#include "widgets/banner.h"
#include "widgets/filter_bar.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "window/device_dialog.h"
#include "window/dialogs.h"
#include "window/editor.h"
#include "window/exporter.h"
#include "window/menus.h"
#include "window/record_panel.h"
#include "window/samples.h"
#include "window/settings.h"
#include "window/status_strip.h"
#include "window/tab_row.h"
#include "window/timeline_dock.h"
#include "window/workspace_keeper.h"

#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QDropEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

namespace opscope {
namespace {

using Intent = Document::Intent;

QStringList droppedFiles(const QDropEvent& event)
{
    QStringList paths;
    for (const QUrl& url : event.mimeData()->urls()) {
        if (url.isLocalFile())
            paths += url.toLocalFile();
    }
    return paths;
}

} // namespace

MainWindow::MainWindow()
    : m_workspace(this), m_document(new Document(m_workspace, this)), m_exporter(new Exporter(m_workspace, this)),
      m_status(new StatusStrip), m_messages(new Banner), m_notes(new Banner), m_centre(new QStackedWidget),
      m_filterBar(new FilterBar(Workspace::defaultOptions())), m_tabRow(new TabRow(m_workspace)),
      m_pages(new QStackedWidget), m_timeline(new TimelineDock(m_workspace)), m_details(new DetailsPanel(m_workspace)),
      m_dock(new QDockWidget(tr("Details"))), m_recordPanel(new RecordPanel)
{
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    setStatusBar(m_status);

    m_status->follow(m_exporter->task(), true);
    m_status->follow(m_document->steppingTask(), true);
    buildCentre();
    buildDetails();
    buildRecordPanel();
    new Menus(*this);
    // No child accepts drops, because a text field would take a dropped file's address as text.
    for (QWidget* child : findChildren<QWidget*>())
        child->setAcceptDrops(false);
    connectWorkspace();
    connectDocument();
    QCoreApplication::instance()->installEventFilter(this);
    showState();
    resize(1280, 800);
}

MainWindow::~MainWindow()
{
    // The child widgets are deleted here because they use the workspace, which as a member would be destroyed first.
    m_document->keeper().stop();
    m_workspace.disconnect();
    delete m_dock;
    delete m_timeline;
    delete takeCentralWidget();
}

QWidget* MainWindow::makePage(Tab tab)
{
    if (tab == kSummaryTab)
        return new SummaryPage(m_workspace);
    if (tab == kSqlTab)
        return makeSqlPage();
    if (tab.view->isTimeline())
        return m_timeline->placeInTab();
    return new TablePage(m_workspace, tab.view);
}

QWidget* MainWindow::makeSqlPage()
{
    auto* page = new SqlPage(m_workspace);
    page->setHistory(Settings().queries());
    connect(page, &SqlPage::worthKeeping, page, [page](const QString& query) {
        Settings settings;
        settings.addQuery(query);
        page->setHistory(settings.queries());
    });
    return page;
}

void MainWindow::buildCentre()
{
    for (const Tab tab : allTabs())
        m_pages->addWidget(makePage(tab));
    for (const Page* page : m_pages->findChildren<Page*>() + m_timeline->findChildren<Page*>()) {
        connect(page, &Page::statusChanged, this, &MainWindow::showState);
        m_status->follow(page->task(), false);
    }

    QList<WelcomePage::Entry> recent;
    for (const QStringList& paths : Settings().recent())
        recent.append({titleOf(paths), shown(QFileInfo(paths[0]).path().toStdString(), 48), paths});
    auto* welcome = new WelcomePage(bundledSamples(), recent);
    connect(welcome, &WelcomePage::browseRequested, this, [this] { browse(Intent::Open); });
    connect(welcome, &WelcomePage::recordRequested, m_recordPanel, &RecordPanel::ask);
    connect(welcome, &WelcomePage::chosen, this, [this](const QStringList& paths) { open(paths); });
    m_centre->addWidget(welcome);
    m_centre->addWidget(m_pages);

    m_messages->setObjectName("messages");
    m_notes->setObjectName("notes");
    auto* top = new QWidget;
    auto* loading = new LoadingStrip(m_document->task());
    connect(m_document, &Document::loading, loading, &LoadingStrip::follow);
    stackTightly(top, {m_filterBar, m_tabRow, loading, new WhatIfStrip(m_workspace), m_messages, m_notes});
    // The filter bar and the tabs are put in a dock, so that they extend above the details too.
    auto* band = new QDockWidget;
    band->setObjectName("filterBand");
    removeTitleBar(*band);
    band->setWidget(top);
    top->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    addDockWidget(Qt::TopDockWidgetArea, band);
    setCentralWidget(m_centre);
    addDockWidget(Qt::BottomDockWidgetArea, m_timeline);
    m_timeline->hide();
}

void MainWindow::buildDetails()
{
    m_dock->setObjectName("detailsDock");
    removeTitleBar(*m_dock);
    m_dock->setWidget(m_details);
    addDockWidget(Qt::RightDockWidgetArea, m_dock);
    connect(m_details, &DetailsPanel::sourceFolderRequested, this, &MainWindow::chooseSourceFolder);
    connect(m_details, &DetailsPanel::editorRequested, this,
            [this](const QString& path, int line) { openInEditor(*this, path, line); });
    connect(m_details, &DetailsPanel::peakRequested, this, &MainWindow::goToMemoryPeak);
}

void MainWindow::buildRecordPanel()
{
    addDockWidget(Qt::BottomDockWidgetArea, m_recordPanel);
    tabifyDockWidget(m_timeline, m_recordPanel);
    m_recordPanel->hide();
    // Qt keeps the docks' tab bar while it has no tabs to show, and the focus must not vanish into it.
    const auto skipIdleTabs = [this] {
        for (QTabBar* tabs : findChildren<QTabBar*>(Qt::FindDirectChildrenOnly))
            tabs->setFocusPolicy(tabs->count() > 1 ? Qt::TabFocus : Qt::NoFocus);
    };
    for (const QDockWidget* dock : std::initializer_list<QDockWidget*>{m_timeline, m_recordPanel})
        connect(dock, &QDockWidget::visibilityChanged, this, skipIdleTabs, Qt::QueuedConnection);
    QMetaObject::invokeMethod(this, skipIdleTabs, Qt::QueuedConnection);
    connect(m_recordPanel, &RecordPanel::failed, this, &MainWindow::complain);
    connect(m_recordPanel, &RecordPanel::recorded, this, [this](const QString& path, const QString& baseline) {
        m_timeline->raise();
        start({.inputs = inputsOf({path}), .baseline = baseline.isEmpty() ? Inputs() : inputsOf({baseline})});
    });
}

void MainWindow::connectWorkspace()
{
    connect(m_filterBar, &FilterBar::edited, &m_workspace, &Workspace::setOptions);
    connect(m_filterBar, &FilterBar::resetRequested, &m_workspace, &Workspace::resetFilter);
    connect(m_filterBar, &FilterBar::commandPasted, this, &MainWindow::applyCommand);
    connect(m_tabRow, &TabRow::notesRequested, this, &MainWindow::toggleNotes);
    connect(&m_workspace, &Workspace::opened, this, [this] { m_filterBar->setProfile(m_workspace.profile()); });
    connect(&m_workspace, &Workspace::selectionChanged, this, &MainWindow::showDetails);
    connect(m_filterBar, &FilterBar::entered, this, [this] { currentPage().setFocus(); });
    for (const auto signal : {&Workspace::opened, &Workspace::questionChanged})
        connect(&m_workspace, signal, this, &MainWindow::showDescription);
    for (const auto signal :
         {&Workspace::opened, &Workspace::questionChanged, &Workspace::queryChanged, &Workspace::tabChanged})
        connect(&m_workspace, signal, this, &MainWindow::showState);
    connect(&m_workspace, &Workspace::notice, m_status, &StatusStrip::flash);
    connect(m_status, &StatusStrip::copyRequested, this,
            [this] { QGuiApplication::clipboard()->setText(commandLine()); });
    connect(m_exporter, &Exporter::written, this,
            [this](const QString& path) { m_status->flash(tr("Wrote %1").arg(path)); });
    connect(&m_exporter->task(), &LatestTask::failed, this, &MainWindow::complain);
}

void MainWindow::connectDocument()
{
    connect(m_document, &Document::loaded, this, &MainWindow::showLoaded);
    connect(&m_document->task(), &LatestTask::failed, this, [this](const QString& message) {
        m_starting.reset();
        complain(message);
    });
    connect(&m_document->steppingTask(), &LatestTask::failed, this, &MainWindow::complain);
    connect(&m_document->keeper(), &WorkspaceKeeper::failed, m_status, &StatusStrip::flash);
    connect(m_document, &Document::ownWorkspaceReplaced, this, [this](const QString& remark) {
        m_messages->announce(
            Banner::Tone::Information,
            (tr("This workspace comes from the file, and has your own marks too. ") + remark).trimmed());
        m_messages->offer(tr("Restore My Own"), [this] { m_document->restoreOwnWorkspace(); });
    });
    connect(m_document, &Document::ranksOpened, this, [this] {
        m_messages->announce(Banner::Tone::Information, tr("This is %1, from a larger job.").arg(m_document->title()));
        m_messages->offer(tr("Back to the Job"), [this] { m_document->returnToJob(); });
    });
    connect(m_document, &Document::changedOnDisk, this, [this](const QString& path) {
        m_messages->announce(Banner::Tone::Information, tr("%1 has changed on disk.").arg(titleOf({path})));
        m_messages->offer(tr("Reload"), [this] { m_document->reload(); });
    });
    connect(m_document, &Document::exportNeeded, this, [this](const QString& report, bool exists, Intent intent) {
        m_messages->announce(
            Banner::Tone::Information,
            tr("%1 is a report of Nsight Systems, which opens through its SQLite export.").arg(titleOf({report})));
        m_messages->offer(exists ? tr("Open the Export Beside It") : tr("Run nsys export"),
                          [=, this] { m_document->loadExportOf(report, intent); });
    });
    connect(m_document, &Document::choiceNeeded, this, [this](const std::vector<Recording>& recordings, Intent intent) {
        QStringList titles;
        for (const Recording& recording : recordings)
            titles += shown(recording.title);
        dialogs::chooseFromList(this, tr("Choose a Recording"), tr("There are several recordings here."), titles,
                                [=, this](int chosen) {
                                    m_document->load({recordings[static_cast<std::size_t>(chosen)].files},
                                                     intent == Intent::Compare ? intent : Intent::Open);
                                });
    });
}

Page& MainWindow::currentPage() const
{
    if (showsTimeline(m_workspace.tab()))
        return timelinePage();
    return *static_cast<Page*>(m_pages->widget(positionOf(m_workspace.tab())));
}

TimelinePage& MainWindow::timelinePage() const
{
    return m_timeline->page();
}

void MainWindow::goToMemoryPeak()
{
    // The docked timeline has no counters.
    m_workspace.setTab(&kGraphView);
    timelinePage().navigator().goToPeak();
}

void MainWindow::bringTimelineIntoView()
{
    if (m_timeline->isHidden())
        m_workspace.setTab(&kGraphView);
    else
        m_timeline->raise();
}

void MainWindow::start(const Command& command)
{
    if (command.inputs.empty())
        return;
    m_starting = command;
    m_document->load(command.inputs, Intent::Open);
}

void MainWindow::open(const QStringList& paths, Intent intent)
{
    m_starting.reset();
    m_document->load(inputsOf(paths), intent);
}

void MainWindow::browse(Intent intent)
{
    dialogs::chooseFiles(this, intent == Intent::Compare ? tr("Compare With") : tr("Open"), QFileDialog::ExistingFiles,
                         [this, intent](const QStringList& paths) { open(paths, intent); });
}

void MainWindow::showLoaded(Intent intent, const QString& remark)
{
    m_messages->hide();
    if (!remark.isEmpty())
        m_messages->announce(Banner::Tone::Information, remark);
    loadUserDevices(*this);
    m_notes->hide();
    if (const QStringList paths = pathsOf(m_document->inputs()); !paths.contains("-"))
        Settings().addRecent(paths);
    if (intent == Intent::Compare && !m_workspace.profile().isReduced() && m_workspace.profile().slices.size() > 0)
        m_workspace.setTab(kSummaryTab);
    if (intent != Intent::Reload)
        currentPage().setFocus();

    if (m_starting && !m_starting->baseline.empty())
        return m_document->load(std::exchange(m_starting->baseline, {}), Intent::Compare);
    if (const std::optional<Command> command = std::exchange(m_starting, {})) {
        m_workspace.editOptions(
            [&](Options& options) { options = parseCommand(command->givenOptions, options).options; });
        if (command->stepMarker)
            m_document->useAsStep(toQt(*command->stepMarker));
    }
}

void MainWindow::showState()
{
    const bool isOpen = m_workspace.index() != nullptr;
    m_centre->setCurrentIndex(isOpen ? 1 : 0);
    m_pages->setCurrentIndex(positionOf(m_workspace.tab()));
    m_filterBar->setVisible(isOpen);
    m_tabRow->setVisible(isOpen);
    m_filterBar->setOptions(m_workspace.options());
    m_filterBar->setHidesRows(m_workspace.tab().view != nullptr);
    showDetails();
    m_status->setStatus(currentPage().status());
    std::vector<std::string> words = m_workspace.commandWords();
    std::ranges::move(m_document->baselineWords(), std::back_inserter(words));
    std::string command = joinWords(words);
    std::ranges::replace(command, '\n', ' ');
    m_status->setCommand(isOpen ? shown(command, 2000) : QString());
    QString title = m_document->title();
    setWindowTitle(title.isEmpty() ? "opscope" : title.replace("[*]", "[*][*]") + " - opscope");
}

void MainWindow::showDescription()
{
    if (m_workspace.index())
        m_tabRow->describe(m_document->title(), static_cast<int>(m_document->notes().size()));
}

void MainWindow::toggleNotes()
{
    if (!m_notes->isHidden())
        return m_notes->hide();
    const QStringList notes = m_document->notes();
    if (notes.size() == 1)
        m_notes->announce(Banner::Tone::Warning, notes[0]);
    else
        m_notes->announce(Banner::Tone::Warning, tr("%1 notes about this recording").arg(notes.size()),
                          notes.join('\n'));
    m_notes->unfold();
}

void MainWindow::showDetails()
{
    // The Summary and SQL have a column of their own, which makes way only for one slice or one moment.
    const Selection& selection = m_workspace.selection();
    const bool hasDetails =
        m_workspace.tab().view == nullptr ? selection.slice || selection.counter : !selection.empty();
    m_dock->setVisible(m_detailsWanted && hasDetails);
}

QString MainWindow::commandLine() const
{
    std::vector<std::string> words = m_workspace.commandWords();
    const std::vector<std::string> inputs = m_document->inputWords();
    words.insert(words.end(), inputs.begin(), inputs.end());
    return "opscope " + toQt(joinWords(words));
}

void MainWindow::applyCommand(const QString& line)
{
    try {
        m_workspace.apply(wordsOfLine(withoutPrompt(line.toStdString())));
    } catch (const UsageError& error) {
        complain(tr("The pasted text is not a command: %1").arg(shown(error.what())));
    }
}

void MainWindow::complain(const QString& message)
{
    m_messages->announce(Banner::Tone::Failure, message);
}

void MainWindow::chooseSourceFolder()
{
    dialogs::chooseFiles(this, tr("Source Folder"), QFileDialog::Directory, [this](const QStringList& folders) {
        Settings().setValue("sourceFolder", folders.value(0));
        m_details->setSourceFolder(folders.value(0));
    });
}

void MainWindow::setDetailsWanted(bool wanted)
{
    m_detailsWanted = wanted;
    showState();
}

void MainWindow::restoreSettings()
{
    const Settings settings;
    restoreGeometry(settings.value("geometry").toByteArray());
    restoreState(settings.value("docks").toByteArray());
    tabifyDockWidget(m_timeline, m_recordPanel);
    m_recordPanel->hide();
    // Stored settings may have the details elsewhere, from where they could not be dragged back.
    if (dockWidgetArea(m_dock) != Qt::RightDockWidgetArea)
        addDockWidget(Qt::RightDockWidgetArea, m_dock);
    m_timeline->setWanted(settings.value("timeline", true).toBool());
    m_details->setSourceFolder(settings.value("sourceFolder").toString());
    for (const TablePage* page : findChildren<TablePage*>())
        page->tree().columns().restoreColumnState(settings.value("columns/" + page->objectName()).toMap());
    setDetailsWanted(settings.value("details", true).toBool());
}

void MainWindow::askBeforeQuitting()
{
    QStringList losses;
    if (m_exporter->task().isBusy())
        losses += tr("An export is still being written. If you quit now, it is lost.");
    if (m_recordPanel->isRunning())
        losses += tr("The recorded command is still running. If you quit now, it is stopped.");
    auto* question = new QMessageBox(QMessageBox::Question, tr("Quit"), losses.join('\n'), QMessageBox::Cancel, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    const QAbstractButton* quit = question->addButton(tr("Quit Anyway"), QMessageBox::DestructiveRole);
    question->setDefaultButton(QMessageBox::Cancel);
    connect(question, &QMessageBox::finished, this, [this, question, quit] {
        if (question->clickedButton() != quit)
            return;
        m_exporter->task().cancel();
        m_isQuittingAnyway = true;
        close();
    });
    question->open();
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if ((m_exporter->task().isBusy() || m_recordPanel->isRunning()) && !m_isQuittingAnyway) {
        event->ignore();
        return askBeforeQuitting();
    }
    m_document->keeper().flush();
    Settings settings;
    settings.setValue("geometry", saveGeometry());
    settings.setValue("docks", saveState());
    settings.setValue("timeline", m_timeline->isWanted());
    settings.setValue("details", m_detailsWanted);
    for (const TablePage* page : findChildren<TablePage*>())
        settings.setValue("columns/" + page->objectName(), page->tree().columns().columnState());
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!droppedFiles(*event).isEmpty()) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event)
{
    event->setDropAction(Qt::CopyAction);
    event->accept();
    open(droppedFiles(*event), Intent::Drop);
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() != QEvent::FileOpen)
        return QMainWindow::eventFilter(watched, event);
    open({static_cast<QFileOpenEvent*>(event)->file()});
    return true;
}

} // namespace opscope
