#pragma once

#include <QRegularExpression>
#include <QTest>

namespace opscope::test {

/// Makes the running test fail if Qt warns. Qt Test forgets this after each test, so call it from `init`.
inline void failOnWarnings()
{
    // The offscreen platform prints these three warnings whenever a window or a menu is shown, so they are allowed.
    QTest::failOnWarning(QRegularExpression(
        R"(\A(?!This plugin does not support (propagateSizeHints\(\)|raise\(\)|grabbing the keyboard)\z))"));
}

} // namespace opscope::test
