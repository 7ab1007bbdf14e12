#include "window/menu_lists.h"

#include "base/words.h"
#include "command/option_table.h"
#include "views/timeline/timeline_page.h"
#include "widgets/mark_strip.h"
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
    const auto addPairs = [&](const std::vector<std::string>& names, const QString& title, auto words) {
        for (const std::string& now : names.size() > 1 ? names : std::vector<std::string>()) {
            QMenu* against = menu.addMenu(menuText(title.arg(shown(now, 60))));
            for (const std::string& before : names) {
                against
                    ->addAction(menuText(tr("against %1").arg(title.arg(shown(before, 60)))), &window,
                                [=, &workspace] {
                                    workspace.setBaseline(nullptr);
                                    workspace.change(words(now, before));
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
    for (const RankId rank : profile.ranks.ids()) {
        if (profile.ranks[rank].name && ranks.size() < kMostListed)
            ranks.emplace_back(profile.rankName(rank));
    }
    addPairs(ranks, "%1", [](const std::string& now, const std::string& before) {
        return std::vector<std::string>{"-account_type_regexes",
                                        regexForPrefix(now + "/"),
                                        "-baseline_account_type_regexes",
                                        regexForPrefix(before + "/"),
                                        "-order_by",
                                        "delta"};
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
    for (const MarkStrip::Mark& mark : window.timelinePage().marks().marks())
        menu.addAction(menuText(mark.name), &window,
                       [&window, time = mark.time] { window.workspace().revealTime(time); });
}

void listSortOrders(QMenu& menu, MainWindow& window)
{
    for (const std::string_view key : orderKeys()) {
        menu.addAction(toQt(key), &window, [&window, key] {
            window.workspace().change({"-order_by", std::string(key), "-order_on", "default", "-reverse", "false"});
        });
    }
}

} // namespace opscope
