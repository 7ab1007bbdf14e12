#include "views/selection_menu.h"

#include "command/option_table.h"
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
    const std::string regex =
        regexFor(selection.run && selection.lead ? workspace.profile().name(selection.lead) : selection.title);
    const auto added = [&](std::string_view option, const std::string& more) {
        const std::string current = findOption(option)->get(workspace.options());
        return std::vector<std::string>{std::string("-").append(option), current.empty() ? more : current + "," + more};
    };
    const auto add = [&](QMenu& to, const QString& title, const std::vector<std::string>& words) {
        return to.addAction(title, &workspace, [&workspace, words] { workspace.change(words); });
    };
    add(menu, tr("Start Here"), {"-start_name_regexes", regex});
    add(menu, tr("Hide"), added("hide_name_regexes", regex));
    std::vector<std::string> hideSubtree = added("hide_name_regexes", regex);
    for (const std::string& word : added("trim_name_regexes", regex))
        hideSubtree.push_back(word);
    // In a list trimming drops all later rows, and a row's groups go with it anyway.
    add(menu, tr("Hide Subtree"),
        selection.view != nullptr && selection.view->isList() ? added("hide_name_regexes", regex) : hideSubtree);

    constexpr std::size_t kMostDevices = 32;
    const std::set<std::string_view> devices = selection.devices(workspace.profile());
    if (devices.size() <= 1) {
        add(menu, tr("Only This Device"), {"-account_type_regexes", devices.empty() ? "" : regexFor(*devices.begin())})
            ->setEnabled(!devices.empty());
        return;
    }
    QMenu& choice = *menu.addMenu(tr("Only This Device"));
    for (const std::string_view device : devices) {
        if (static_cast<std::size_t>(choice.actions().size()) < kMostDevices)
            add(choice, menuText(shown(device, 80)), {"-account_type_regexes", regexFor(device)});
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
    for (const Tab tab : views()) {
        // No op or slice stands for a rank.
        if (tab == &kRanksView)
            continue;
        const QString title = tab == &kGraphView ? tr("Show in Timeline") : tr("Show in %1").arg(titleOfTab(tab));
        QAction* reveal = menu->addAction(title, &workspace, [&workspace, tab] { workspace.reveal(tab); });
        reveal->setEnabled(selection.lead && tab != workspace.tab());
    }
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
