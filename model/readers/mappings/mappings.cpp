#include "readers/mappings/mappings.h"

namespace opscope {

// This list is the registry of mappings. Each line names a `MappingMaker`, and the first that fits is taken.
// clang-format off
#define OPSCOPE_FOR_EACH_MAPPING(DO) \
    DO(exportMapping)                \
    DO(onnxMapping)                  \
    DO(ascendMapping)                \
    DO(kinetoMapping)                \
    DO(tf1TimelineMapping)           \
    DO(xspaceExportMapping)          \
    DO(genericMapping)
// clang-format on

#define OPSCOPE_DECLARE(maker) std::unique_ptr<TraceMapping> maker(Events&, const TraceHeader&);
#define OPSCOPE_LIST(maker) maker,

OPSCOPE_FOR_EACH_MAPPING(OPSCOPE_DECLARE)

void mapChromeTrace(Events& events, const TraceHeader& header)
{
    for (const MappingMaker make : {OPSCOPE_FOR_EACH_MAPPING(OPSCOPE_LIST)}) {
        if (const std::unique_ptr<TraceMapping> mapping = make(events, header)) {
            events.map(*mapping);
            return;
        }
    }
}

} // namespace opscope
