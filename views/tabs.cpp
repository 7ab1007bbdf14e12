#include "views/tabs.h"

#include "memory/pool.h"
#include "widgets/qt_text.h"

#include <algorithm>

namespace opscope {
namespace {

bool hasOnlyMemory(const Profile& profile)
{
    return profile.slices.size() == 0 && std::ranges::any_of(profile.counters, Pools::isPool);
}

} // namespace

Tab firstTabOf(const Profile& profile)
{
    if (profile.isReduced())
        return &kRanksView;
    return hasOnlyMemory(profile) ? &kMemoryView : kSummaryTab;
}

bool canFillTab(const Profile& profile, Tab tab)
{
    if (tab.view == nullptr)
        return !profile.isReduced();
    const bool isTableOfTimes = tab.view->measuresTime() && !tab.view->isTimeline();
    return canFill(profile, tab.view) && !(isTableOfTimes && hasOnlyMemory(profile));
}

Options optionsFor(const View* view, Options options)
{
    options.roofline = options.roofline && view->hasRoofline;
    if (!view->mergesRepeats)
        options.mergeRepeats = options.openRepeats = false;
    if (!view->hasFrames) {
        options.foldLibrary = options.bottomUp = false;
        options.sourceText.reset();
    }
    if (!view->mainMeasure.empty() && options.select == Options().select)
        options.select = defaultsOf(view).select;
    if (!view->isTfprofs && options.orderBy == kWallChangeKey)
        options.orderBy = "delta";
    if (std::ranges::count(view->groupings, options.groupBy) == 0)
        options.groupBy = Grouping::None;
    return options;
}

Question asTabulated(Question question)
{
    if (!question.view->groupings.empty() && question.options.groupBy == Grouping::None)
        question.options.groupBy = question.view->groupings.front();
    return withoutWhatIfs(std::move(question));
}

std::vector<Tab> allTabs()
{
    std::vector<Tab> tabs{kSummaryTab};
    tabs.insert(tabs.end(), views().begin(), views().end());
    tabs.push_back(kSqlTab);
    return tabs;
}

int positionOf(Tab tab)
{
    const std::vector<Tab> tabs = allTabs();
    return static_cast<int>(std::ranges::find(tabs, tab) - tabs.begin());
}

QString menuTitleOf(Tab tab)
{
    if (tab.view != nullptr)
        return toQt(tab.view->title);
    return tab == kSummaryTab ? tr("S&ummary") : tr("S&QL");
}

QKeySequence shortcutOf(Tab tab)
{
    return tab == kSqlTab ? tr("Ctrl+G") : tr("Ctrl+%1").arg(positionOf(tab) + 1);
}

QString titleOfTab(Tab tab)
{
    return menuTitleOf(tab).remove('&');
}

} // namespace opscope
