// Says which tabs there are, and what each of them asks of a recording.
#pragma once

#include "query/question.h"
#include "views/window_state.h"

#include <QKeySequence>

namespace opscope {

/// Returns the tabs in their order: the Summary, the views and SQL.
std::vector<Tab> allTabs();
/// Returns the tab's position in `allTabs`.
int positionOf(Tab tab);
/// Returns the tab's title with `&` before the letter that a menu underlines.
QString menuTitleOf(Tab tab);
QString titleOfTab(Tab tab);
QKeySequence shortcutOf(Tab tab);

/// Returns the tab's view. For any other tab it is the graph view, which also covers everything.
inline const View* viewOf(Tab tab)
{
    return tab.view != nullptr ? tab.view : &kGraphView;
}

inline bool showsTimeline(Tab tab)
{
    return tab.view != nullptr && tab.view->isTimeline();
}

/// Returns the question without its what-ifs. The window shows the prediction once, above all tabs, so they need not
/// work it out.
inline Question withoutWhatIfs(Question question)
{
    question.options.whatIfs.clear();
    return question;
}

/// Returns the options without those that mean nothing to `view`.
Options optionsFor(const View* view, Options options);

/// Returns the question that a table asks. Its list is split by the view's first grouping, unless another is chosen.
Question asTabulated(Question question);

/// Returns the tab that a recording opens on.
Tab firstTabOf(const Profile& profile);
/// Says whether the recording has anything to put in the tab.
bool canFillTab(const Profile& profile, Tab tab);

} // namespace opscope
