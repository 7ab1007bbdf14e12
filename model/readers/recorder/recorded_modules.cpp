#include "readers/recorder/recorded_modules.h"

#include "profile/frame_name.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope {
namespace {

/// Returns the stack of the first op in a module's call. The code view lists the module's parameters there.
StackId stackOfFirstOp(const Profile& profile, SliceId call)
{
    constexpr std::uint32_t kMostSlicesSearched = 1000;
    const Slices& slices = profile.slices;
    const std::uint32_t last = std::min(profile.lanes[slices.lane[call]].slices.last, call.index + kMostSlicesSearched);
    for (SliceId slice = call; slice.index < last && slices.start[slice] < slices.end(call); ++slice.index) {
        if (slices.kind[slice] == SliceKind::Cpu)
            return profile.ops[slices.op[slice]].stack;
    }
    return {};
}

} // namespace

RecordedModules::RecordedModules(Events& events, const RecorderData& data)
    : m_events(events), m_data(data), m_firstCalls(data.modules.size())
{
    ProfileBuilder& builder = events.builder;
    const auto sliceName = [&](const std::string& name) { return builder.intern(std::string(kModulePrefix) + name); };
    struct Renaming {
        std::size_t module = 0;
        StringId name;
    };
    absl::flat_hash_map<StringId, Renaming> renamings;
    for (std::size_t module = 0; module < data.modules.size(); ++module) {
        if (!data.modules[module].label.empty())
            renamings[sliceName(data.modules[module].label)] = {module, sliceName(data.modules[module].name)};
    }
    for (const SliceId slice : renamings.empty() ? IdRange<SliceId>() : events.sliceIds()) {
        const auto renaming = renamings.find(events.slices.name[slice]);
        if (renaming == renamings.end())
            continue;
        builder.setName(slice, renaming->second.name);
        if (SliceId& first = m_firstCalls[renaming->second.module]; !first) {
            first = slice;
            events.scopesOfLabels[slice] = {};
        }
    }
}

void RecordedModules::addParameters()
{
    ProfileBuilder& builder = m_events.builder;
    // A module's name already has those of its parents in it. So one that did not run, such as a list of layers, gets a
    // scope for its own parameters but is no level above its children.
    std::vector<PathId> scopes;
    std::vector<PathId> scopesOfChildren;
    std::vector<StackId> stacks;
    for (std::size_t position = 0; position < m_data.modules.size(); ++position) {
        const RecorderData::Module& module = m_data.modules[position];
        const PathId around = module.parent ? scopesOfChildren[*module.parent] : PathId();
        const PathId ran = m_firstCalls[position] ? m_events.scopesOfLabels[m_firstCalls[position]] : PathId();
        scopes.push_back(ran ? ran : builder.path(around, module.name));
        const StackId ownStack = ran ? stackOfFirstOp(builder.profile(), m_firstCalls[position]) : StackId();
        stacks.push_back(ownStack || !module.parent ? ownStack : stacks[*module.parent]);
        scopesOfChildren.push_back(ran || !module.parent ? scopes.back() : around);
    }

    const StringId type = builder.intern("Parameter");
    absl::flat_hash_set<PathId> ofEarlierRanks;
    for (const Op& op : *builder.profile().ops) {
        if (op.type == type)
            ofEarlierRanks.insert(op.path);
    }
    for (const RecorderData::Parameter& parameter : m_data.parameters) {
        Op op{.path = builder.path(scopes[parameter.module], parameter.name),
              .type = type,
              .stack = stacks[parameter.module],
              .shape = builder.intern(parameter.shape.empty() ? "1" : fmt::to_string(fmt::join(parameter.shape, "x"))),
              .parameters = parameter.elementCount};
        if (parameter.isTrainable)
            op.extraTypes = builder.list({builder.intern("_trainable_variables")});
        if (!ofEarlierRanks.contains(op.path))
            builder.addOp(op);
    }
}

} // namespace opscope
