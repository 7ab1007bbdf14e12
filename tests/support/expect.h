#pragma once

#include "support/warnings.h"

#include <QTest>

/// Fails, showing `text`, unless it holds `part`.
#define EXPECT_HAS(text, part)                                                                                         \
    do {                                                                                                               \
        const QString& haystack = (text);                                                                              \
        QVERIFY2(haystack.contains(part), qPrintable(haystack.left(2000)));                                            \
    } while (false)
