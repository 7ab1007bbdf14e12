#include "views/selection_menu.h"

#include "sql/slices_query.h"
#include "widgets/qt_text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>

namespace opscope {
namespace {

void addFilterActions(QMenu& menu, Workspace& workspace)
{
    const Selection& selection = workspace.selection();
    // Filters know a slice of an op by the op's name, not by its kernel's.
    const std::string regex = selection.regexWithFurtherRows(
        selection.slice && selection.lead ? workspace.profile().name(selection.lead) : selection.title);
    const auto add = [&](QMenu& to, const QString& title, const std::function<void(Options&)>& edit) {
        return to.addAction(title, &workspace, [&workspace, edit] { workspace.editOptions(edit); });
    };
    // A subtree is not trimmed in a list. Trimming would drop all later rows there, and hiding a row hides its groups
    // anyway.
    const bool isInList = selection.view != nullptr && selection.view->isList();
    add(menu, tr("Start Here"), [regex](Options& options) { options.startNames = {regex}; });
    add(menu, tr("Hide"), [regex](Options& options) { options.hideNames.push_back(regex); });
    add(menu, tr("Hide Subtree"), [regex, isInList](Options& options) {
        options.hideNames.push_back(regex);
        if (!isInList)
            options.trimNames.push_back(regex);
    });

    const auto countOnly = [](std::string_view device) {
        return [only = regexFor(device)](Options& options) { options.accountTypes = {only}; };
    };
    constexpr std::size_t kMostDevices = 32;
    const std::set<std::string_view> devices = selection.devices(workspace.profile());
    if (devices.size() <= 1) {
        add(menu, tr("Only This Device"), countOnly(devices.empty() ? "" : *devices.begin()))
            ->setEnabled(!devices.empty());
        return;
    }
    QMenu& choice = *menu.addMenu(tr("Only This Device"));
    for (const std::string_view device : devices) {
        if (static_cast<std::size_t>(choice.actions().size()) < kMostDevices)
            add(choice, menuText(shown(device, 80)), countOnly(device));
    }
}

void addAnalysisActions(QMenu& menu, Workspace& workspace)
{
    const Selection& selection = workspace.selection();
    for (const auto& [title, factor] :
         {std::pair(tr("What If This Were 2x Faster?"), 0.5), std::pair(tr("What If This Were Gone?"), 0.0)}) {
        const std::optional<WhatIf> whatIf = selection.whatIf(workspace.profile(), factor);
        QAction* action = menu.addAction(title, &workspace, [&workspace, whatIf] {
            if (whatIf)
                workspace.addWhatIf(*whatIf);
        });
        action->setEnabled(whatIf.has_value());
    }
    const Profile& profile = workspace.profile();
    if (std::optional<WhatIf> whatIf = selection.whatIf(profile, 0);
        whatIf && selection.slice && profile.ranks.size() > 1) {
        const std::string_view rank = profile.rankTitle(profile.rankOf(selection.slice));
        whatIf->ranks = regexFor(rank);
        menu.addAction(tr("What If This Were Gone on %1 Only?").arg(menuText(shown(rank, 40))), &workspace,
                       [&workspace, onRank = *whatIf] { workspace.addWhatIf(onRank); });
    }
    const QString marker = toQt(selection.stepMarker(workspace.profile()));
    menu.addAction(tr("Use as Step"), &workspace,
                   [&workspace, marker] { Q_EMIT workspace.stepMarkerRequested(marker); })
        ->setEnabled(!marker.isEmpty());
}

} // namespace

void showSelectionMenu(Workspace& workspace, QWidget* parent, const QPoint& globalPosition)
{
    const Selection& selection = workspace.selection();
    if (selection.empty() || selection.counter)
        return;
    auto* menu = new QMenu(parent);
    menu->setObjectName("selectionMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const View* tab : views()) {
        // No op or slice stands for a rank.
        if (tab->rows == View::Rows::Ranks || !canFill(workspace.profile(), tab))
            continue;
        const QString title = tab->isTimeline() ? tr("Show in Timeline") : tr("Show in %1").arg(titleOfTab(tab));
        QAction* reveal = menu->addAction(title, &workspace, [&workspace, tab] { workspace.reveal(tab); });
        // A function that runs nothing but Python has a row only among the frames, and slices on the timeline.
        const bool isThere =
            selection.lead || (selection.hasWork() && (tab->isTimeline() || (tab->hasFrames && tab->measuresTime())));
        reveal->setEnabled(isThere && tab != workspace.tab());
    }
    menu->addAction(tr("Query Its Slices in SQL"), &workspace, &Workspace::querySelection)
        ->setEnabled(canBeQueried(selection) && canFillTab(workspace.profile(), kSqlTab));
    menu->addSeparator();
    addAnalysisActions(*menu, workspace);
    menu->addSeparator();
    addFilterActions(*menu, workspace);
    menu->addSeparator();
    menu->addAction(tr("Copy Name"), menu,
                    [name = toQt(selection.title)] { QGuiApplication::clipboard()->setText(name); });
    menu->popup(globalPosition);
}

} // namespace opscope
