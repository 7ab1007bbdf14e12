#include "readers/xspace/plane_kinds.h"

#include "base/json_writer.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace opscope::xspace {

std::string argumentsOf(std::string_view shared, const std::vector<Stat>& stats)
{
    if (stats.empty())
        return std::string(shared);
    std::string object;
    JsonWriter json(object);
    json.beginObjectWith(shared.empty() ? "{}" : shared);
    for (const Stat& stat : stats) {
        if (stat.value.number == pb::XStat::kBytesValueFieldNumber)
            continue;
        json.key(stat.kind->name);
        const bool isReal = stat.value.number == pb::XStat::kDoubleValueFieldNumber;
        const auto real = std::bit_cast<double>(stat.value.value);
        if (stat.text)
            json.string(*stat.text);
        else if (isReal && std::isfinite(real))
            json.raw(fmt::to_string(real));
        else if (isReal)
            json.string(fmt::to_string(real));
        else if (stat.value.number == pb::XStat::kUint64ValueFieldNumber)
            json.raw(fmt::format_int(stat.value.value).c_str());
        else
            json.integer(stat.value.integer());
    }
    json.endObject();
    return object == "{}" ? "" : object;
}

} // namespace opscope::xspace
