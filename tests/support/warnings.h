#pragma once

#include <QRegularExpression>
#include <QTest>

namespace opscope::test {

/// Makes the running test fail if Qt warns. Qt Test forgets this after each test, so call it from `init`.
inline void failOnWarnings()
{
    // These three are what the offscreen platform says of itself whenever a window or a menu is shown.
    QTest::failOnWarning(QRegularExpression(
        R"(\A(?!This plugin does not support (propagateSizeHints\(\)|raise\(\)|grabbing the keyboard)\z))"));
}

} // namespace opscope::test
