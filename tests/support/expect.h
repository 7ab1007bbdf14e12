#pragma once

#include "support/warnings.h"

#include <QTest>

/// Fails, showing `value`, unless it differs from `expected` by at most `share` of that.
#define EXPECT_NEAR(value, expected, share)                                                                            \
    do {                                                                                                               \
        const double actual = (value);                                                                                 \
        QVERIFY2(std::abs(actual - (expected)) <= (share) * (expected), qPrintable(QString::number(actual)));          \
    } while (false)

/// Fails, showing `text`, unless it holds `part`.
#define EXPECT_HAS(text, part)                                                                                         \
    do {                                                                                                               \
        const QString& haystack = (text);                                                                              \
        QVERIFY2(haystack.contains(part), qPrintable(haystack.left(2000)));                                            \
    } while (false)
