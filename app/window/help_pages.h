#pragma once

#include <QString>

class QWidget;

namespace opscope {

/// The three times, the tabs and each filter, as rich text.
QString guidePage();
/// The shortcut of every action of `window`, and the keys of the timeline.
QString shortcutsPage(const QWidget& window);

} // namespace opscope
