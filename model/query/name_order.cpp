#include "query/name_order.h"

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

/// A scope's children do not follow it at once: `a-b` sorts between `a` and `a/b`. So a path stands among its
/// siblings twice, as its part and, for all below it, as its part and a slash.
struct Entry {
    std::string_view part;
    PathId path;
    bool isBelow = false;

    int byteAt(std::size_t at) const
    {
        return at < part.size() ? static_cast<unsigned char>(part[at]) : at == part.size() && isBelow ? '/' : -1;
    }
    bool operator<(const Entry& other) const
    {
        const std::size_t common = std::min(part.size(), other.part.size());
        if (const int order = part.substr(0, common).compare(other.part.substr(0, common)); order != 0)
            return order < 0;
        return std::pair(byteAt(common), part.size()) < std::pair(other.byteAt(common), other.part.size());
    }
};

} // namespace

NameOrder::NameOrder(const Profile& profile) : rank(profile.paths.size())
{
    // Slot 0 is the top level, and slot i + 1 is path i.
    const auto slotOf = [](PathId path) { return path ? path.index + 1 : 0; };
    std::vector<std::uint32_t> starts(profile.paths.size() + 3);
    for (const Path& path : profile.paths)
        ++starts[slotOf(path.parent) + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<PathId> children(profile.paths.size());
    for (const PathId path : profile.paths.ids())
        children[starts[slotOf(profile.paths[path].parent) + 1]++] = path;

    std::vector<Entry> pending{{{}, {}, true}};
    while (!pending.empty()) {
        const Entry entry = pending.back();
        pending.pop_back();
        if (!entry.isBelow) {
            rank[entry.path] = static_cast<std::uint32_t>(paths.size());
            paths.push_back(entry.path);
            continue;
        }
        const auto first = static_cast<std::ptrdiff_t>(pending.size());
        for (std::uint32_t i = starts[slotOf(entry.path)]; i < starts[slotOf(entry.path) + 1]; ++i) {
            const PathId child = children[i];
            pending.push_back({profile.strings[profile.paths[child].part], child, false});
            if (starts[slotOf(child)] != starts[slotOf(child) + 1])
                pending.push_back({pending.back().part, child, true});
        }
        std::sort(pending.rbegin(), pending.rend() - first);
    }

    starts.assign(paths.size() + 1, 0);
    for (const Op& op : profile.ops)
        ++starts[rank[op.path] + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    ops.resize(profile.ops.size());
    for (const OpId op : profile.ops.ids())
        ops[starts[rank[profile.ops[op].path]]++] = op;
}

} // namespace opscope
