#include "query/rows/change.h"

#include <fmt/format.h>

namespace opscope {

std::string describePercent(const Change& change)
{
    if (change.presence != Change::Presence::Both)
        return change.presence == Change::Presence::New ? "new" : "gone";
    if (change.micros == 0)
        return "0.0%";
    return change.percent ? fmt::format("{:+.1f}%", *change.percent) : "new";
}

} // namespace opscope
