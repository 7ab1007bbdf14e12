#include "query/name_order.h"

#include "base/groups.h"

#include <algorithm>

namespace opscope {
namespace {

/// Stands for a path, or for all below it, while siblings are sorted. A scope's children do not follow it at once:
/// `a-b` sorts between `a` and `a/b`. So a path has two entries: its part for itself, and its part with a slash
/// for all below it.
struct Entry {
    std::string_view part;
    PathId path;
    bool isBelow = false;

    int byteAt(std::size_t at) const
    {
        if (at < part.size())
            return static_cast<unsigned char>(part[at]);
        return at == part.size() && isBelow ? '/' : -1;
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

NameOrder::NameOrder(const Profile& profile, const Progress& progress) : rank(profile.paths.size())
{
    const PathId top(profile.paths.size());
    const Groups<PathId, PathId> children(top.index + 1, [&](auto add) {
        for (const PathId path : profile.paths.ids())
            add(profile.paths[path].parent ? profile.paths[path].parent : top, path);
    });
    std::vector<Entry> pending{{{}, top, true}};
    while (!pending.empty()) {
        progress.check();
        const Entry entry = pending.back();
        pending.pop_back();
        if (!entry.isBelow) {
            rank[entry.path] = static_cast<std::uint32_t>(paths.size());
            paths.push_back(entry.path);
            continue;
        }
        const auto first = static_cast<std::ptrdiff_t>(pending.size());
        for (const PathId child : children[entry.path]) {
            pending.push_back({profile.strings[profile.paths[child].part], child, false});
            if (!children[child].empty())
                pending.push_back({pending.back().part, child, true});
        }
        std::sort(pending.rbegin(), pending.rend() - first);
    }

    using Position = Id<struct PositionTag>;
    const auto forEachOp = [&](auto add) {
        for (const OpId op : profile.ops.ids())
            add(Position(rank[profile.ops[op].path]), op);
    };
    ops = Groups<Position, OpId>(paths.size(), forEachOp).all();
}

const NameOrder& nameOrderOf(const ProfileIndex& index, const Progress& progress)
{
    return index.cached<NameOrder>([&] { return NameOrder(index.profile(), progress); });
}

} // namespace opscope
