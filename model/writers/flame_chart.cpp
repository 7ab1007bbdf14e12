#include "base/units.h"
#include "writers/event_writer.h"
#include "writers/writers.h"

#include <fmt/format.h>

namespace opscope {

void writeFlameChart(const Report& report, Sink& sink)
{
    JsonWriter json(sink.text);
    json.beginObject();
    EventWriter events(json, sink);
    const Scale scale = report.figures.scale;
    // Picoseconds keep a mean's fraction, and rounding ends rather than lengths keeps children inside their parents.
    const auto picos = [&](Ticks ticks) {
        return Wide{ticks} * units::picosPerTick(scale.ticksPerMicro) / scale.steps;
    };
    // Holds the start of the next slice at each depth. Each depth is drawn as a process of its own.
    std::vector<Ticks> nextStart{0};
    std::uint32_t levels = 0;
    for (RowId row = Report::root(); row.index < report.rows.size();) {
        const std::uint32_t depth = report.rows[row].depth;
        const Ticks length = report.total(row)[Figure::Time];
        if (length <= 0 && depth > 0) {
            row = RowId(report.rows[row].end);
            continue;
        }
        if (depth == levels) {
            events.nameProcess(depth, fmt::format("Scope:{}", depth));
            ++levels;
        }
        const Ticks start = nextStart[depth];
        nextStart.resize(depth + 2);
        nextStart[depth] = start + length;
        nextStart[depth + 1] = start;
        const std::string name = report.name(row);
        events.beginEvent("X", name, depth, 0);
        json.key("cat").string("Op");
        json.key("ts").micros(picos(start), units::kPicosPerMicro);
        json.key("dur").micros(picos(start + length) - picos(start), units::kPicosPerMicro);
        json.key("args").beginObject().key("name").string(name).key("op").string(name).endObject();
        json.endObject();
        ++row.index;
    }
    events.finish();
}

} // namespace opscope
