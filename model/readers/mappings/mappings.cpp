#include "readers/mappings/mappings.h"

#include "readers/pytorch/kineto_mapping.h"
#include "readers/xspace/xspace_mapping.h"

#include <algorithm>
#include <array>

namespace opscope {
namespace {

struct Mapping {
    bool (*fits)(Events&);
    void (*apply)(Events&);
};

/// The first that fits is taken.
constexpr auto kMappings = std::to_array<Mapping>({
    {isExport, mapExport},
    {isOnnx, mapOnnx},
    {isKineto, mapKineto},
    {isTf1Timeline, mapTf1Timeline},
    {isXSpaceExport, mapXSpaceExport},
});

} // namespace

void mapChromeTrace(Events& events)
{
    const auto* const first = std::ranges::find_if(kMappings, [&](const Mapping& m) { return m.fits(events); });
    (first == kMappings.end() ? mapGeneric : first->apply)(events);
}

} // namespace opscope
