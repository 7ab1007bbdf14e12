#include "window/menus.h"

#include "base/words.h"
#include "query/option_table.h"
#include "views/timeline/timeline_navigator.h"
#include "views/timeline/timeline_page.h"
#include "widgets/filter_bar.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"
#include "window/dialogs.h"
#include "window/exporter.h"
#include "window/help_pages.h"
#include "window/main_window.h"
#include "window/samples.h"
#include "window/settings.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>
#include <QRegularExpression>

namespace opscope {
namespace {

using Format = Output::Format;
using Intent = Document::Intent;

bool always()
{
    return true;
}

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
    for (const auto signal : {&Workspace::opened, &Workspace::questionChanged, &Workspace::tabChanged,
                              &Workspace::historyChanged, &Workspace::selectionChanged})
        connect(&m_workspace, signal, this, &Menus::updateEnabled);
    connect(&window.exporter().job(), &LatestJob::busyChanged, this, &Menus::updateEnabled);
    updateEnabled();
}

QAction* Menus::add(QMenu* menu, const QString& title, const QKeySequence& shortcut,
                    const std::function<void()>& action, const Condition& enabledIf)
{
    QAction* added = menu->addAction(title, shortcut, this, action);
    added->setObjectName(nameFor(title));
    m_conditions.emplace_back(added, enabledIf);
    return added;
}

void Menus::addLive(QMenu* menu, const QString& title, const std::function<void(QMenu&)>& fill,
                    const Condition& enabledIf)
{
    QMenu* live = menu->addMenu(title);
    live->setObjectName(nameFor(title));
    m_conditions.emplace_back(live->menuAction(), enabledIf);
    connect(live, &QMenu::aboutToShow, this, [live, fill] {
        live->clear();
        qDeleteAll(live->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
        fill(*live);
        if (live->isEmpty())
            live->addAction(tr("None"))->setEnabled(false);
    });
}

void Menus::updateEnabled()
{
    for (const auto& entry : m_conditions)
        entry.first->setEnabled(entry.second ? entry.second() : m_workspace.index() != nullptr);
}

void Menus::addExport(QMenu* menu, const QString& title, const QKeySequence& shortcut, Format format,
                      const QString& suffix)
{
    const auto write = [this, format](const QString& path) {
        const Output output{format, QFile::encodeName(path).toStdString()};
        if (format == Format::Png)
            m_window.exporter().writePicture(m_window.currentPage().picture()->grab().toImage(), output.file);
        else
            m_window.exporter().write(output, m_window.timelinePage().settings());
    };
    const auto ask = [=, this] {
        const QString stem = titleOf(pathsOf(m_window.document().inputs()).mid(0, 1)).section('.', 0, 0);
        dialogs::chooseNewFile(
            &m_window, nameFor(title),
            stem + (format == Format::Profile ? "" : "-" + m_window.currentPage().objectName()) + suffix, write);
    };
    add(menu, title, shortcut, ask, [this, format] { return m_window.exporter().canWrite(format); });
}

void Menus::buildFile(QMenu* menu)
{
    const auto opener = [this](const QStringList& paths) { return [this, paths] { m_window.open(paths); }; };
    add(
        menu, tr("&Open..."), QKeySequence::Open, [this] { m_window.browse(Intent::Open); }, always);
    add(
        menu, tr("Open &Folder..."), tr("Ctrl+Shift+O"),
        [this] {
            dialogs::chooseFiles(&m_window, tr("Open Folder"), QFileDialog::Directory,
                                 [this](const QStringList& paths) { m_window.open(paths); });
        },
        always);
    addLive(
        menu, tr("Open &Recent"),
        [=, this](QMenu& list) {
            for (const QStringList& paths : Settings().recent())
                list.addAction(
                    menuText(titleOf(paths) + "  (" + shown(QFileInfo(paths[0]).path().toStdString(), 50) + ")"), this,
                    opener(paths));
        },
        always);
    addLive(
        menu, tr("Open Sa&mple"),
        [=, this](QMenu& list) {
            for (const WelcomePage::Entry& sample : bundledSamples())
                list.addAction(sample.title + ": " + sample.description, this, opener(sample.paths));
        },
        always);
    add(menu, tr("Re&load"), tr("F5"), [this] { m_window.document().reload(); });
    menu->addSeparator();
    add(menu, tr("&Compare With..."), tr("Ctrl+K"), [this] { m_window.browse(Intent::Compare); });
    addLive(menu, tr("Compare &Within"), [this](QMenu& list) { fillOwnBaselines(list); });
    add(
        menu, tr("Stop Com&paring"), {}, [this] { m_workspace.setBaseline(nullptr); },
        [this] { return m_workspace.compares(); });
    menu->addSeparator();
    addExport(menu, tr("Export &Timeline JSON..."), tr("Ctrl+E"), Format::Timeline, ".trace.json");
    QMenu* exports = menu->addMenu(tr("&Export"));
    addExport(exports, tr("&Text Report..."), {}, Format::Text, ".txt");
    addExport(exports, tr("&CSV..."), {}, Format::Csv, ".csv");
    addExport(exports, tr("&JSON..."), {}, Format::Json, ".json");
    addExport(exports, tr("&pprof of the Code View..."), {}, Format::Pprof, ".pb.gz");
    addExport(exports, tr("P&NG of the View..."), {}, Format::Png, ".png");
    addExport(menu, tr("Save &As..."), tr("Ctrl+Shift+S"), Format::Profile, ".tfprof");
    menu->addSeparator();
    add(
        menu, tr("&Source Folder..."), {}, [this] { m_window.chooseSourceFolder(); }, always);
    add(
        menu, tr("E&ditor Command..."), {}, [this] { dialogs::askForEditor(&m_window, [](const QString&) {}); },
        always);
    menu->addSeparator();
    add(
        menu, tr("&Quit"), tr("Ctrl+Q"), [this] { m_window.close(); }, always);
}

void Menus::fillOwnBaselines(QMenu& menu)
{
    constexpr std::size_t kMostListed = 40;
    const Profile& profile = m_workspace.profile();
    const auto addPairs = [&](const std::vector<std::string>& names, const QString& title, auto words) {
        for (const std::string& now : names.size() > 1 ? names : std::vector<std::string>()) {
            QMenu* against = menu.addMenu(menuText(title.arg(shown(now, 60))));
            for (const std::string& before : names) {
                against
                    ->addAction(menuText(tr("against %1").arg(title.arg(shown(before, 60)))), this,
                                [=, this] {
                                    m_workspace.setBaseline(nullptr);
                                    m_workspace.change(words(now, before));
                                })
                    ->setVisible(before != now);
            }
        }
    };
    std::vector<std::string> steps;
    for (const Step& step : std::span(profile.steps).first(std::min(profile.steps.size(), kMostListed)))
        steps.push_back(std::to_string(step.number));
    addPairs(steps, tr("Step %1"), [](const std::string& now, const std::string& before) {
        return std::vector<std::string>{"-step", now, "-baseline_step", before, "-order_by", "delta"};
    });
    std::vector<std::string> ranks;
    for (const Device& device : profile.devices) {
        if (const std::string rank(profile.strings[device.rank]);
            ranks.size() < kMostListed && std::count(ranks.begin(), ranks.end(), rank) == 0)
            ranks.push_back(rank);
    }
    addPairs(ranks, "%1", [](const std::string& now, const std::string& before) {
        const auto devicesOf = [](const std::string& rank) {
            return regexFor(rank + "/").replace(regexFor(rank + "/").size() - 1, 1, ".*");
        };
        return std::vector<std::string>{"-account_type_regexes", devicesOf(now), "-baseline_account_type_regexes",
                                        devicesOf(before),       "-order_by",    "delta"};
    });
}

void Menus::buildEdit(QMenu* menu)
{
    add(menu, tr("&Copy Rows"), QKeySequence::Copy,
        [this] { QGuiApplication::clipboard()->setText(m_window.currentPage().textToCopy()); });
    add(menu, tr("Copy Command &Line"), tr("Ctrl+Shift+C"),
        [this] { QGuiApplication::clipboard()->setText(m_window.commandLine(true)); });
    add(menu, tr("&Paste Command"), QKeySequence::Paste,
        [this] { m_window.applyCommand(QGuiApplication::clipboard()->text()); });
    menu->addSeparator();
    add(menu, tr("F&ilter"), tr("Ctrl+L"), [this] { m_window.filterBar().focusShowField(); });
    add(menu, tr("&Reset Filter"), tr("Ctrl+Shift+L"), [this] { m_workspace.resetFilter(); });
    addLive(menu, tr("&Named Filters"), [this](QMenu& list) { fillFilters(list); });
}

void Menus::fillFilters(QMenu& menu)
{
    menu.addAction(tr("&Save This Filter..."), this, [this] {
        dialogs::askText(&m_window, tr("Save Filter"), tr("Name:"), {}, [this](const QString& name) {
            QStringList words;
            for (const std::string& word : wordsOf(m_workspace.options()))
                words += toQt(word);
            if (!name.trimmed().isEmpty())
                Settings().saveFilter(name.trimmed(), words);
        });
    });
    const QMap<QString, QStringList> filters = Settings().filters();
    QMenu* removal = menu.addMenu(tr("&Delete"));
    removal->setEnabled(!filters.isEmpty());
    menu.addSeparator();
    for (auto filter = filters.begin(); filter != filters.end(); ++filter) {
        std::vector<std::string> words{std::string(nameOf(viewOf(m_workspace.tab())))};
        for (const QString& word : filter.value())
            words.push_back(word.toStdString());
        menu.addAction(menuText(filter.key()), this, [this, words] { m_window.applyCommand(toQt(joinWords(words))); });
        removal->addAction(menuText(filter.key()), this, [name = filter.key()] { Settings().removeFilter(name); });
    }
}

void Menus::buildView(QMenu* menu)
{
    int number = 0;
    for (const QString& title : {tr("S&ummary"), tr("&Code"), tr("&Op"), tr("&Scope"), tr("&Graph")}) {
        const auto tab = static_cast<Tab>(number++);
        add(menu, title, QKeySequence(QString("Ctrl+%1").arg(number)), [this, tab] {
            m_workspace.setTab(tab);
            m_window.currentPage().setFocus();
        });
    }
    menu->addSeparator();
    QAction* details =
        add(menu, tr("&Details"), tr("Ctrl+D"), [this] { m_window.setDetailsWanted(!m_window.detailsWanted()); });
    details->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, this, [=, this] { details->setChecked(m_window.detailsWanted()); });
    addLive(menu, tr("Sort &By"), [this](QMenu& list) {
        for (const std::string_view key : orderKeys())
            list.addAction(toQt(key), this, [this, key] {
                m_workspace.change({"-order_by", std::string(key), "-order_on", "default", "-reverse", "false"});
            });
    });
    QMenu* themes = menu->addMenu(tr("&Theme"));
    auto* choice = new QActionGroup(this);
    for (const auto& entry :
         {std::pair(tr("&System"), "system"), std::pair(tr("&Light"), "light"), std::pair(tr("&Dark"), "dark")}) {
        QAction* action = choice->addAction(add(
            themes, entry.first, {},
            [name = entry.second] {
                Settings().setValue("theme", name);
                applyTheme(themeNamed(name));
            },
            always));
        action->setCheckable(true);
        action->setChecked(Settings().value("theme", "system") == entry.second);
    }
}

void Menus::buildGo(QMenu* menu)
{
    add(
        menu, tr("&Back"), QKeySequence::Back, [this] { m_workspace.goBack(); },
        [this] { return m_workspace.canGoBack(); });
    add(
        menu, tr("&Forward"), QKeySequence::Forward, [this] { m_workspace.goForward(); },
        [this] { return m_workspace.canGoForward(); });
    menu->addSeparator();
    const auto onTimeline = [this](auto action) {
        return [this, action] {
            m_workspace.setTab(Tab::Graph);
            action(m_window.timelinePage());
        };
    };
    add(menu, tr("F&ind in Timeline"), QKeySequence::Find, onTimeline([](TimelinePage& page) { page.focusFind(); }));
    add(menu, tr("Find &Next"), tr("F3"),
        onTimeline([](TimelinePage& page) { page.navigator().findNext(Direction::Forward); }));
    add(menu, tr("Find &Previous"), tr("Shift+F3"),
        onTimeline([](TimelinePage& page) { page.navigator().findNext(Direction::Back); }));
    add(menu, tr("&Zoom to Selection"), tr("Ctrl+T"),
        onTimeline([](TimelinePage& page) { page.navigator().zoomToSelection(); }),
        [this] { return !m_workspace.selection().empty(); });
    add(menu, tr("Fit &All"), tr("Ctrl+0"), [this] { m_workspace.setZoom({}); });
    add(menu, tr("&Memory Peak"), tr("Ctrl+M"), onTimeline([](TimelinePage& page) { page.navigator().goToPeak(); }));
}

void Menus::buildHelp(QMenu* menu)
{
    add(
        menu, tr("&Times and Filters"), tr("F1"),
        [this] { dialogs::showPage(&m_window, tr("Times and Filters"), guidePage()); }, always);
    add(
        menu, tr("&Keyboard Shortcuts"), tr("Ctrl+/"),
        [this] { dialogs::showPage(&m_window, tr("Keyboard Shortcuts"), shortcutsPage(m_window)); }, always);
    add(
        menu, tr("&About opscope"), {},
        [this] {
            QMessageBox::about(&m_window, tr("About opscope"),
                               tr("opscope %1\nAn analyzer for machine-learning profiles.")
                                   .arg(QCoreApplication::applicationVersion()));
        },
        always);
}

} // namespace opscope
