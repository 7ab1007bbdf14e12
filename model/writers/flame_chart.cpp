#include "base/units.h"
#include "writers/event_writer.h"
#include "writers/writers.h"

#include <fmt/format.h>

namespace opscope {

void writeFlameChart(const Report& report, Sink& sink)
{
    sink.text += '{';
    EventWriter events(sink);
    const Scale scale = report.figures.scale;
    // Picoseconds keep a mean's fraction, and rounding ends rather than lengths keeps children inside their parents.
    const auto picos = [&](Ticks ticks) {
        return Wide{ticks} * units::picosPerTick(scale.ticksPerMicro) / scale.steps;
    };
    std::vector<Ticks> nextStart{0};
    std::uint32_t levels = 0;
    for (RowId row = Report::root(); row.index < report.rows.size();) {
        const std::uint32_t depth = report.rows[row].depth;
        const Ticks length = report.total(row)[Figure::Time];
        if (length <= 0 && depth > 0) {
            row = RowId(report.rows[row].end);
            continue;
        }
        if (depth == levels)
            events.title("process_name", depth, 0, fmt::format("Scope:{}", levels++));
        const Ticks start = nextStart[depth];
        nextStart.resize(depth + 2);
        nextStart[depth] = start + length;
        nextStart[depth + 1] = start;
        const std::string name = report.name(row);
        events.begin('X', name, depth, 0)
            .time(R"(,"cat":"Op","ts":)", picos(start), units::kPicosPerMicro)
            .time(",\"dur\":", picos(start + length) - picos(start), units::kPicosPerMicro)
            .string(R"(,"args":{"name":)", name)
            .string(",\"op\":", name)
            .raw("}");
        ++row.index;
    }
    events.finish();
}

} // namespace opscope
