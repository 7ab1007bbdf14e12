#include "window/menu_lists.h"

#include "base/words.h"
#include "command/option_table.h"
#include "widgets/qt_text.h"
#include "window/dialogs.h"
#include "window/main_window.h"
#include "window/samples.h"
#include "window/settings.h"

#include <QMenu>

namespace opscope {

void listRecentFiles(QMenu& menu, MainWindow& window)
{
    for (const QStringList& paths : Settings().recent()) {
        const QString folder = shown(QFileInfo(paths[0]).path().toStdString(), 50);
        menu.addAction(menuText(titleOf(paths) + "  (" + folder + ")"), &window,
                       [&window, paths] { window.open(paths); });
    }
}

void listSamples(QMenu& menu, MainWindow& window)
{
    for (const WelcomePage::Entry& sample : bundledSamples())
        menu.addAction(sample.title + ": " + sample.description, &window,
                       [&window, sample] { window.open(sample.paths); });
}

void listOwnBaselines(QMenu& menu, MainWindow& window)
{
    constexpr std::size_t kMostListed = 40;
    Workspace& workspace = window.workspace();
    const Profile& profile = workspace.profile();
    // Lists each name against each other one. `setOptions` gets the positions of the two.
    const auto addPairs = [&](const QStringList& names, auto setOptions) {
        for (qsizetype now = 0; names.size() > 1 && now < names.size(); ++now) {
            QMenu* against = menu.addMenu(menuText(names[now]));
            for (qsizetype before = 0; before < names.size(); ++before) {
                const auto compare = [=, &workspace] {
                    workspace.setBaseline(nullptr);
                    workspace.editOptions([&](Options& options) {
                        setOptions(options, static_cast<std::size_t>(now), static_cast<std::size_t>(before));
                        options.orderBy = "delta";
                    });
                };
                if (before != now)
                    against->addAction(menuText(tr("against %1").arg(names[before])), &window, compare);
            }
        }
    };

    QStringList stepNames;
    std::vector<StepChoice> steps;
    for (StepId step(0); step.index < std::min(profile.steps.size(), kMostListed); ++step.index) {
        stepNames += tr("Step %1").arg(profile.steps[step].number);
        steps.push_back(choiceOf(profile, step));
    }
    addPairs(stepNames, [steps](Options& options, std::size_t now, std::size_t before) {
        options.step = steps[now];
        options.baselineStep = steps[before];
    });

    QStringList rankNames;
    std::vector<Regexes> ranks;
    for (const RankId rank : profile.ranks.ids()) {
        if (profile.ranks[rank].name && ranks.size() < kMostListed) {
            rankNames += shown(profile.rankName(rank), 60);
            ranks.push_back(devicesOfRank(profile, rank));
        }
    }
    addPairs(rankNames, [ranks](Options& options, std::size_t now, std::size_t before) {
        options.accountTypes = ranks[now];
        options.baselineAccountTypes = ranks[before];
    });
}

void listNamedFilters(QMenu& menu, MainWindow& window)
{
    menu.addAction(tr("&Save This Filter..."), &window, [&window] {
        dialogs::askText(&window, tr("Save Filter"), tr("Name:"), {}, [&window](const QString& name) {
            QStringList words;
            for (const std::string& word : wordsOf(window.workspace().options()))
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
        std::vector<std::string> words{std::string(viewOf(window.workspace().tab())->name)};
        for (const QString& word : filter.value())
            words.push_back(word.toStdString());
        menu.addAction(menuText(filter.key()), &window,
                       [&window, words] { window.applyCommand(toQt(joinWords(words))); });
        removal->addAction(menuText(filter.key()), &window, [name = filter.key()] { Settings().removeFilter(name); });
    }
}

void listMarks(QMenu& menu, MainWindow& window)
{
    Workspace& workspace = window.workspace();
    for (const TimeMark& mark : workspace.state().marks) {
        menu.addAction(menuText(toQt(mark.name)), &window, [&window, &workspace, time = mark.time] {
            window.bringTimelineIntoView();
            Q_EMIT workspace.timeRequested(time.inTicks(workspace.profile().ticksPerMicro, workspace.profile().end));
        });
    }
}

void listSortOrders(QMenu& menu, MainWindow& window)
{
    for (const std::string_view key : orderKeys()) {
        menu.addAction(toQt(key), &window, [&window, key] {
            window.workspace().editOptions([key](Options& options) {
                options.orderBy = key;
                options.orderOn = Basis::Default;
                options.reverse = false;
            });
        });
    }
}

} // namespace opscope
