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

    const Runs& runs = profile.runs;
    m_stackOfRun.resize(runs.size());
    for (const Lane& lane : profile.lanes) {
        std::vector<RunId> open;
        for (const RunId run : lane.runs) {
            const FrameId frame = profile.frameOf(run);
            if (!frame)
                continue;
            progress.check();
            while (!open.empty() && runs.end(open.back()) <= runs.start[run])
                open.pop_back();
            const StackId caller = open.empty() ? StackId() : m_stackOfRun[open.back()];
            StackId& stack = known[{caller, frame}];
            if (!stack)
                stack = stacks.add({caller, frame});
            m_stackOfRun[run] = stack;
            open.push_back(run);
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
