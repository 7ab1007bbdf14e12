// Holds the parts from which the tables make their columns.
#pragma once

#include "sql/table.h"

namespace opscope {

using ColumnOpener = std::function<ColumnReader(const SqlSource&)>;

/// Opens a column that holds the number of each row.
inline ColumnReader readRowNumbers(const SqlSource& /*source*/)
{
    return sqlInteger<std::size_t>;
}

/// Returns the opener of a column whose values are `valueOf(profile, dataOf(source), row)`.
template <class Data, class ValueOf>
ColumnOpener readFrom(const Data& (*dataOf)(const SqlSource&), ValueOf valueOf)
{
    return [=](const SqlSource& source) -> ColumnReader {
        return [valueOf, &source, &data = dataOf(source)](std::size_t row) -> SqlValue {
            return valueOf(source.profile(), data, row);
        };
    };
}

/// Returns the opener of a column that passes what `inner` gives for a row through `outer`. So `outer` is a column of
/// another table, and `inner` holds the numbers of that table's rows. NULL stays NULL.
ColumnOpener lookedUp(ColumnOpener inner, ColumnOpener outer);

/// These functions open columns that are read by something other than a row, and so are the outer part of `lookedUp`.
/// `readMoments` and `readLengths` take ticks, and give nanoseconds.
ColumnReader readMoments(const SqlSource& source);
ColumnReader readLengths(const SqlSource& source);
/// Takes a `StringId`.
ColumnReader readStrings(const SqlSource& source);
/// Takes a `RankId`. A rank has the number that it states if all do, and otherwise its position.
ColumnReader readRankNumbers(const SqlSource& source);
/// Takes a `StepId`.
ColumnReader readStepNumbers(const SqlSource& source);
/// Take an `OpId`.
ColumnReader readOpTypes(const SqlSource& source);
ColumnReader readOpScopes(const SqlSource& source);
ColumnReader readOpStacks(const SqlSource& source);
/// Takes a `FrameId`.
ColumnReader readFrameLabels(const SqlSource& source);
/// Take a `StackId` of the call tree.
ColumnReader readOwnLines(const SqlSource& source);
ColumnReader readOwnStacks(const SqlSource& source);

inline constexpr std::string_view kFrameSeparator = " > ";

/// Returns a reader that calls `describe` once for each id, and keeps the texts. Empty text becomes NULL.
ColumnReader readOnceEach(std::function<std::string(std::size_t id)> describe);

} // namespace opscope
