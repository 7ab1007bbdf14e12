#pragma once

#include "query/report.h"

#include <QString>

#include <functional>

namespace opscope {

/// One column of a table: what it shows and how it sorts.
struct ReportColumn {
    /// Stable, since settings refer to it.
    QString id;
    QString title;
    QString help;
    std::function<QString(const Report&, RowId)> text;
    /// For a bar behind the text; may be empty.
    std::function<double(const Report&, RowId)> share;
    /// `-order_by` and `-order_on`.
    std::string orderBy;
    Basis orderOn = Basis::Default;
    int widthInDigits = 11;
    bool isNumber = true;
    bool shownAtFirst = true;
    /// Whether it has anything to say about this report; always, if empty.
    std::function<bool(const Report&)> applies;
    /// Hidden while comparing, to make room, unless the user has asked for it.
    bool yieldsToComparison = false;
};

std::vector<ReportColumn> columnsFor(View view);

} // namespace opscope
