#pragma once

#include <QString>

class QWidget;

namespace opscope {

/// Returns rich text that explains the kinds of time, the tabs and each filter.
QString guidePage();
/// Returns rich text that lists the shortcut of every action of `window`, and the keys of the timeline and the flame
/// graph.
QString shortcutsPage(const QWidget& window);

} // namespace opscope
