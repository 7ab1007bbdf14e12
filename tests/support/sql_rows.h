#pragma once

#include "sql/statement.h"
#include "support/fixtures.h"

namespace opscope::test {

/// Returns a line for each row of the query, with its values joined by ` | `.
inline Lines sqlRows(const IndexPtr& index, const std::string& query)
{
    const Progress progress;
    Lines lines;
    for (SqlStatement statement({index, query}, progress); statement.next();) {
        QStringList values;
        for (std::size_t column = 0; column < statement.columns().size(); ++column)
            values += QString::fromStdString(textOfValue(statement.value(column)));
        lines += values.join(" | ");
    }
    return lines;
}

} // namespace opscope::test
