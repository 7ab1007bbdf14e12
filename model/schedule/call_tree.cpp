#include "schedule/call_tree.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

CallTree::CallTree(const Profile& profile, const Progress& progress) : stacks(*profile.stacks)
{
    if (profile.frameOfName.empty())
        return;
    absl::flat_hash_map<std::pair<StackId, FrameId>, StackId> known;
    for (const StackId stack : stacks.ids())
        known[{stacks[stack].parent, stacks[stack].frame}] = stack;

    const Slices& slices = profile.slices;
    m_stackOfSlice.resize(slices.size());
    for (const Lane& lane : profile.lanes) {
        std::vector<SliceId> open;
        for (const SliceId slice : lane.slices) {
            const FrameId frame = profile.frameOf(slice);
            if (!frame)
                continue;
            progress.check();
            while (!open.empty() && slices.end(open.back()) <= slices.start[slice])
                open.pop_back();
            const StackId caller = open.empty() ? StackId() : m_stackOfSlice[open.back()];
            StackId& stack = known[{caller, frame}];
            if (!stack)
                stack = stacks.add({caller, frame});
            m_stackOfSlice[slice] = stack;
            open.push_back(slice);
        }
    }
}

const CallTree& callTreeOf(const ProfileIndex& index, const Progress& progress)
{
    return index.cached<CallTree>([&] { return CallTree(index.profile(), progress); });
}

Column<StackId, double> CallTree::withCallees(Column<StackId, double> own) const
{
    // A stack comes after its caller, so going backwards completes each total before it is passed up.
    for (StackId stack(own.size() - 1); stack; --stack.index) {
        if (const StackId caller = stacks[stack].parent)
            own[caller] += own[stack];
    }
    return own;
}

} // namespace opscope
