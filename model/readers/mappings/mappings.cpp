#include "readers/mappings/mappings.h"

#include "base/text.h"
#include "readers/pytorch/kineto_mapping.h"
#include "readers/xspace/xspace_mapping.h"

#include <algorithm>
#include <array>
#include <set>

namespace opscope {
namespace {

/// What tells the producers apart.
struct Traits {
    explicit Traits(Events& events) : isExport(!events.opscopeHeader.empty())
    {
        Column<StringId, bool> seen(events.builder.draft().strings.size());
        const StringId node = events.builder.draft().strings.find("Node");
        for (const RunId run : events.slices()) {
            const StringId category = events.category(run);
            if (category && !seen[category]) {
                seen[category] = true;
                categories.insert(text::lowered(events.builder[category]));
            }
            hasOnnxNode = hasOnnxNode || (node && category == node && events.textId(run, Key::OpName));
        }
        for (const Process& process : events.processes)
            processNames.push_back(events.builder[process.name]);
    }

    bool hasProcess(bool (*test)(std::string_view)) const
    {
        return std::any_of(processNames.begin(), processNames.end(), test);
    }

    bool isExport;
    bool hasOnnxNode = false;
    std::set<std::string> categories;
    std::vector<std::string_view> processNames;
};

struct Mapping {
    bool (*fits)(const Traits&);
    void (*apply)(Events&);
};

/// The first that fits is taken.
constexpr std::array<Mapping, 6> kMappings{{
    {[](const Traits& traits) { return traits.isExport; }, mapExport},
    {[](const Traits& traits) { return traits.hasOnnxNode; }, mapOnnx},
    {[](const Traits& traits) {
         const auto& found = traits.categories;
         return found.contains("cpu_op") || found.contains("operator") || found.contains("kernel") ||
                found.contains("cuda_runtime");
     },
     mapKineto},
    {[](const Traits& traits) { return traits.categories.contains("op") && traits.hasProcess(namesATf1Device); },
     mapTf1Timeline},
    {[](const Traits& traits) { return traits.hasProcess(namesAPlane); },
     [](Events& events) {
         HloModules none(events.builder);
         mapXSpace(events, none);
     }},
    {[](const Traits&) { return true; }, mapGeneric},
}};

} // namespace

void mapChromeTrace(Events& events)
{
    const Traits traits(events);
    std::find_if(kMappings.begin(), kMappings.end(), [&](const Mapping& m) { return m.fits(traits); })->apply(events);
}

} // namespace opscope
