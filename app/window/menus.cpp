#include "window/menus.h"

#include "views/timeline/timeline_navigator.h"
#include "views/timeline/timeline_page.h"
#include "widgets/filter_bar.h"
#include "widgets/icons.h"
#include "widgets/labels.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"
#include "window/device_dialog.h"
#include "window/dialogs.h"
#include "window/editor.h"
#include "window/exporter.h"
#include "window/help_pages.h"
#include "window/main_window.h"
#include "window/menu_lists.h"
#include "window/record_panel.h"
#include "window/settings.h"
#include "window/timeline_dock.h"
#include "window/workspace_keeper.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>
#include <QRegularExpression>
#include <QToolButton>

namespace opscope {
namespace {

using Format = Output::Format;
using Intent = Document::Intent;

QString nameFor(QString title)
{
    static const QRegularExpression kPunctuation("[&.]");
    return title.remove(kPunctuation);
}

} // namespace

Menus::Menus(MainWindow& window) : QObject(&window), m_window(window), m_workspace(window.workspace())
{
    QMenuBar* bar = window.menuBar();
    buildFile(bar->addMenu(tr("&File")));
    buildEdit(bar->addMenu(tr("&Edit")));
    buildView(bar->addMenu(tr("&View")));
    buildGo(bar->addMenu(tr("&Go")));
    buildHelp(bar->addMenu(tr("&Help")));
    buildToolbar();
    for (const auto signal : {&Workspace::opened, &Workspace::questionChanged, &Workspace::tabChanged,
                              &Workspace::historyChanged, &Workspace::selectionChanged})
        connect(&m_workspace, signal, this, &Menus::updateEnabled);
    connect(&window.exporter().task(), &LatestTask::busyChanged, this, &Menus::updateEnabled);
    connect(&window.recordPanel(), &RecordPanel::stateChanged, this, &Menus::updateEnabled);
    updateEnabled();
}

QAction* Menus::add(QMenu* menu, const QString& title, const QKeySequence& shortcut,
                    const std::function<void()>& action)
{
    QAction* added = menu->addAction(title, shortcut, this, action);
    added->setObjectName(nameFor(title));
    return whileOpen(added);
}

QAction* Menus::addList(QMenu* menu, const QString& title, void (*fill)(QMenu&, MainWindow&))
{
    QMenu* list = menu->addMenu(title);
    list->setObjectName(nameFor(title));
    connect(list, &QMenu::aboutToShow, this, [this, list, fill] {
        list->clear();
        qDeleteAll(list->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
        fill(*list, m_window);
        if (list->isEmpty())
            list->addAction(tr("None"))->setEnabled(false);
    });
    return whileOpen(list->menuAction());
}

void Menus::enableIf(Condition condition, QAction* action)
{
    m_conditions[action] = std::move(condition);
}

QAction* Menus::whileOpen(QAction* action)
{
    enableIf([this] { return m_workspace.index() != nullptr; }, action);
    return action;
}

QAction* Menus::always(QAction* action)
{
    m_conditions.remove(action);
    return action;
}

void Menus::updateEnabled()
{
    for (auto entry = m_conditions.begin(); entry != m_conditions.end(); ++entry)
        entry.key()->setEnabled(entry.value()());
}

void Menus::addExport(QMenu* menu, const QString& title, const QKeySequence& shortcut, Format format,
                      const QString& suffix)
{
    const auto write = [this, format](const QString& path) {
        const Output output{format, QFile::encodeName(path).toStdString()};
        if (format == Format::Png)
            m_window.exporter().writePicture(*m_window.currentPage().picture(), output.file);
        else
            m_window.exporter().write(output, m_workspace.state().looks.slices);
    };
    const auto ask = [=, this] {
        dialogs::chooseNewFile(
            &m_window, nameFor(title),
            stemOfRecording() +
                (format == Format::Profile || format == Format::Html ? "" : "-" + m_window.currentPage().objectName()) +
                suffix,
            write);
    };
    enableIf([this, format] { return m_window.exporter().canWrite(format); }, add(menu, title, shortcut, ask));
}

void Menus::buildToolbar()
{
    auto* toolbar = new QWidget;
    toolbar->setObjectName("toolbar");
    auto* row = new QHBoxLayout(toolbar);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(kTightPx);
    const auto addButton = [&](const char* actionName, Glyph glyph, const QString& title, Qt::ToolButtonStyle style) {
        auto* action = m_window.menuBar()->findChild<QAction*>(actionName);
        action->setIcon(iconOf(glyph));
        action->setIconVisibleInMenu(false);
        action->setIconText(" " + title);
        action->setToolTip(QString("%1 (%2)").arg(actionName, action->shortcut().toString(QKeySequence::NativeText)));
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAccessibleName(title);
        button->setToolButtonStyle(style);
        button->setAutoRaise(true);
        button->setFocusPolicy(Qt::TabFocus);
        row->addWidget(button);
    };
    addButton("Back", Glyph::Back, tr("Back"), Qt::ToolButtonIconOnly);
    addButton("Forward", Glyph::Forward, tr("Forward"), Qt::ToolButtonIconOnly);
    row->addWidget(newRule(Qt::Vertical));
    addButton("Open", Glyph::Open, tr("Open"), Qt::ToolButtonTextBesideIcon);
    addButton("Record", Glyph::Record, tr("Record"), Qt::ToolButtonTextBesideIcon);
    addButton("Compare With", Glyph::Compare, tr("Compare"), Qt::ToolButtonTextBesideIcon);
    row->addWidget(newRule(Qt::Vertical));
    m_window.filterBar().putInFront(toolbar);
}

QString Menus::stemOfRecording() const
{
    return titleOf(pathsOf(m_window.document().inputs()).mid(0, 1)).section('.', 0, 0);
}

void Menus::saveWorkspace()
{
    dialogs::chooseNewFile(&m_window, tr("Save Workspace"), stemOfRecording() + SavedWorkspace::kSuffix,
                           [this](const QString& path) {
                               m_window.exporter().writeWorkspace(m_window.document().savedWorkspace(), path);
                           });
}

void Menus::askForRemotePath()
{
    const QString question = tr("A file or a folder to read through ssh, such as gpu7:runs/profile");
    dialogs::askText(&m_window, tr("Open Remote"), question, Settings().value("remote").toString(),
                     [this](const QString& name) {
                         if (name.trimmed().isEmpty())
                             return;
                         Settings().setValue("remote", name.trimmed());
                         m_window.open({name.trimmed()});
                     });
}

void Menus::buildFile(QMenu* menu)
{
    always(add(menu, tr("&Open..."), QKeySequence::Open, [this] { m_window.browse(Intent::Open); }));
    always(add(menu, tr("Open &Folder..."), tr("Ctrl+Shift+O"), [this] {
        dialogs::chooseFiles(&m_window, tr("Open Folder"), QFileDialog::Directory,
                             [this](const QStringList& paths) { m_window.open(paths); });
    }));
    always(add(menu, tr("Ope&n Remote..."), {}, [this] { askForRemotePath(); }));
    always(addList(menu, tr("Open &Recent"), listRecentFiles));
    always(addList(menu, tr("Open Sa&mple"), listSamples));
    add(menu, tr("Re&load"), tr("F5"), [this] { m_window.document().reload(); });
    menu->addSeparator();
    always(add(menu, tr("Recor&d..."), tr("Ctrl+Shift+R"), [this] { m_window.recordPanel().ask(); }));
    enableIf([this] { return m_window.recordPanel().canRecordAgain(); },
             add(menu, tr("Record A&gain"), tr("Shift+F5"), [this] { m_window.recordPanel().recordAgain(); }));
    menu->addSeparator();
    add(menu, tr("&Compare With..."), tr("Ctrl+K"), [this] { m_window.browse(Intent::Compare); });
    addList(menu, tr("Compare &Within"), listOwnBaselines);
    enableIf([this] { return m_workspace.compares(); },
             add(menu, tr("Stop Com&paring"), {}, [this] { m_workspace.setBaseline(nullptr); }));
    menu->addSeparator();
    enableIf(
        [this] { return m_window.exporter().canWrite(Format::Json) && canOpenAgain(m_window.document().inputs()); },
        add(menu, tr("Save Wor&kspace..."), QKeySequence::Save, [this] { saveWorkspace(); }));
    addExport(menu, tr("Export &HTML Report..."), tr("Ctrl+R"), Format::Html, ".html");
    addExport(menu, tr("Export &Timeline JSON..."), tr("Ctrl+E"), Format::Timeline, ".trace.json");
    QMenu* exports = menu->addMenu(tr("&Export"));
    addExport(exports, tr("&Text Report..."), {}, Format::Text, ".txt");
    addExport(exports, tr("&CSV..."), {}, Format::Csv, ".csv");
    addExport(exports, tr("&JSON..."), {}, Format::Json, ".json");
    addExport(exports, tr("&pprof of the Code View..."), {}, Format::Pprof, ".pb.gz");
    addExport(exports, tr("P&NG of the View..."), {}, Format::Png, ".png");
    addExport(menu, tr("Save &As..."), tr("Ctrl+Shift+S"), Format::Profile, ".tfprof");
    menu->addSeparator();
    add(menu, tr("De&vice Peaks..."), {}, [this] { askForDevicePeaks(m_window); });
    always(add(menu, tr("&Source Folder..."), {}, [this] { m_window.chooseSourceFolder(); }));
    always(add(menu, tr("Ed&itor Command..."), {}, [this] { askForEditor(m_window); }));
    menu->addSeparator();
    always(add(menu, tr("&Quit"), tr("Ctrl+Q"), [this] { m_window.close(); }));
}

void Menus::buildEdit(QMenu* menu)
{
    add(menu, tr("&Copy Rows"), QKeySequence::Copy,
        [this] { QGuiApplication::clipboard()->setText(m_window.currentPage().textToCopy()); });
    add(menu, tr("Copy Command &Line"), tr("Ctrl+Shift+C"),
        [this] { QGuiApplication::clipboard()->setText(m_window.commandLine()); });
    add(menu, tr("&Paste Command"), QKeySequence::Paste,
        [this] { m_window.applyCommand(QGuiApplication::clipboard()->text()); });
    menu->addSeparator();
    add(menu, tr("F&ilter"), tr("Ctrl+L"), [this] {
        // Only views have rows to filter.
        if (m_workspace.tab().view == nullptr)
            m_workspace.setTab(&kOpView);
        m_window.filterBar().focusShowField();
    });
    add(menu, tr("&Reset Filter"), tr("Ctrl+Shift+L"), [this] { m_workspace.resetFilter(); });
    addList(menu, tr("&Named Filters"), listNamedFilters);
    menu->addSeparator();
    enableIf([this] { return !m_workspace.options().whatIfs.empty(); }, add(menu, tr("Clear &What-Ifs"), {}, [this] {
                 m_workspace.editOptions([](Options& options) { options.whatIfs.clear(); });
             }));
    enableIf([this] { return m_workspace.index() && !m_workspace.profile().steps.source.marker.empty(); },
             add(menu, tr("Use the Recording's Own &Steps"), {}, [this] { m_window.document().useAsStep({}); }));
}

void Menus::buildView(QMenu* menu)
{
    for (const Tab tab : allTabs()) {
        add(menu, menuTitleOf(tab), shortcutOf(tab), [this, tab] {
            m_workspace.setTab(tab);
            m_window.currentPage().setFocus();
        });
    }
    menu->addSeparator();
    QAction* details =
        add(menu, tr("&Details"), tr("Ctrl+D"), [this] { m_window.setDetailsWanted(!m_window.detailsWanted()); });
    details->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, this, [=, this] { details->setChecked(m_window.detailsWanted()); });
    TimelineDock* dock = &m_window.timelineDock();
    QAction* timeline = add(menu, tr("T&imeline"), tr("Ctrl+J"), [dock] { dock->setWanted(!dock->isWanted()); });
    timeline->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, this, [=] { timeline->setChecked(dock->isWanted()); });
    addList(menu, tr("Sort &By"), listSortOrders);
    QMenu* themes = menu->addMenu(tr("&Theme"));
    auto* choice = new QActionGroup(this);
    for (const auto& entry :
         {std::pair(tr("&System"), "system"), std::pair(tr("&Light"), "light"), std::pair(tr("&Dark"), "dark")}) {
        QAction* action = choice->addAction(always(add(themes, entry.first, {}, [name = entry.second] {
            Settings().setValue("theme", name);
            applyTheme(themeNamed(name));
        })));
        action->setCheckable(true);
        action->setChecked(Settings().value("theme", "system") == entry.second);
    }
}

void Menus::buildGo(QMenu* menu)
{
    enableIf([this] { return m_workspace.canGoBack(); },
             add(menu, tr("&Back"), QKeySequence::Back, [this] { m_workspace.goBack(); }));
    enableIf([this] { return m_workspace.canGoForward(); },
             add(menu, tr("&Forward"), QKeySequence::Forward, [this] { m_workspace.goForward(); }));
    menu->addSeparator();
    const auto onTimeline = [this](auto action) {
        return [this, action] {
            m_window.bringTimelineIntoView();
            action(m_window.timelinePage());
        };
    };
    add(menu, tr("F&ind in Timeline"), QKeySequence::Find, [this] {
        m_workspace.setTab(&kGraphView);
        m_window.timelinePage().focusFind();
    });
    add(menu, tr("Find &Next"), tr("F3"),
        onTimeline([](TimelinePage& page) { page.navigator().findNext(Direction::Forward); }));
    add(menu, tr("Find &Previous"), tr("Shift+F3"),
        onTimeline([](TimelinePage& page) { page.navigator().findNext(Direction::Back); }));
    enableIf([this] { return !m_workspace.selection().empty(); },
             add(menu, tr("&Zoom to Selection"), tr("Ctrl+T"),
                 onTimeline([](TimelinePage& page) { page.navigator().zoomToSelection(); })));
    add(menu, tr("&Critical Path"), tr("Ctrl+P"), onTimeline([](TimelinePage& page) { page.toggleCriticalPath(); }));
    addList(menu, tr("Mar&ks"), listMarks);
    add(menu, tr("Fit &All"), tr("Ctrl+0"), [this] { m_workspace.setZoom(TimeScale::everything()); });
    add(menu, tr("&Memory Peak"), tr("Ctrl+M"), [this] { m_window.goToMemoryPeak(); });
}

void Menus::buildHelp(QMenu* menu)
{
    always(add(menu, tr("&Times and Filters"), tr("F1"),
               [this] { dialogs::showPage(&m_window, tr("Times and Filters"), guidePage()); }));
    always(add(menu, tr("&Keyboard Shortcuts"), tr("Ctrl+/"),
               [this] { dialogs::showPage(&m_window, tr("Keyboard Shortcuts"), shortcutsPage(m_window)); }));
    always(add(menu, tr("&About opscope"), {}, [this] {
        QMessageBox::about(
            &m_window, tr("About opscope"),
            tr("opscope %1\nAn analyzer for machine-learning profiles.").arg(QCoreApplication::applicationVersion()));
    }));
}

} // namespace opscope
