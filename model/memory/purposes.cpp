#include "memory/purposes.h"

#include "base/input_limits.h"

#include <re2/re2.h>

#include <map>
#include <mutex>

namespace opscope {
namespace {

bool livesThroughOneOf(const Pool::Block& block, const std::vector<Moment>& moments)
{
    const auto next = std::ranges::lower_bound(moments, block.birth);
    return next != moments.end() && *next < block.death;
}

} // namespace

Purposes::Purposes(const Profile& profile, const Pool& pool) : m_knowsLifetimes(pool.counter().isLedger)
{
    findOrigins(profile);
    for (const Pool::Block& block : pool.blocks) {
        if (originOf(block.op) == Origin::Backward)
            m_backward.push_back(block.birth);
        else if (originOf(block.op) == Origin::Optimizer)
            m_optimizer.push_back(block.birth);
    }
    // An optimizer that works in place allocates nothing, so its annotations are needed to tell when it runs.

    for (const SliceId slice : profile.slices.ids()) {
        if (profile.hasRole(slice, OpRole::Annotation) && originOf(profile.slices.op[slice]) == Origin::Optimizer &&
            profile.rankOf(slice) == pool.rank)
            m_optimizer.push_back(pool.momentAt(profile.slices.start[slice] - 1));
    }
    std::ranges::sort(m_optimizer);
}

void Purposes::findOrigins(const Profile& profile)
{
    static const RE2 kOptimizerScope(R"(^Optimizer\.step|^(Adam|SGD|RMSProp|Momentum|Adagrad)\w*$)");
    static const RE2 kOptimizerFile(R"(torch[/\\]optim[/\\])");
    static const RE2 kModuleFile(R"(torch[/\\]nn[/\\]modules[/\\])");
    static const RE2 kSetUp(R"(__init__|_apply|load_state_dict)");
    Column<PathId, bool> isInOptimizer;
    for (const Path& path : profile.paths)
        isInOptimizer.push_back((path.parent && isInOptimizer[path.parent]) ||
                                RE2::PartialMatch(profile.strings[path.part], kOptimizerScope));

    Column<FrameId, Origin> ofFrame;
    for (const Frame& frame : profile.frames) {
        const std::string_view file = profile.strings[frame.file];
        const bool setsUp =
            RE2::PartialMatch(file, kModuleFile) && RE2::FullMatch(profile.strings[frame.function], kSetUp);
        ofFrame.push_back(setsUp                                    ? Origin::Model
                          : RE2::PartialMatch(file, kOptimizerFile) ? Origin::Optimizer
                                                                    : Origin::Other);
    }
    Column<StackId, Origin> ofStack;
    for (const Stack& stack : profile.stacks)
        ofStack.push_back(stack.parent && ofStack[stack.parent] != Origin::Other ? ofStack[stack.parent]
                                                                                 : ofFrame[stack.frame]);

    // Autograd's thread runs no Python, so in a snapshot that has Python's frames its blocks are those without any.
    const bool stacklessMeansBackward = profile.slices.size() == 0 && !profile.stacks.empty();
    for (const Op& op : profile.ops) {
        if (op.gradient || (stacklessMeansBackward && !op.stack))
            m_origins.push_back(Origin::Backward);
        else if (isInOptimizer[op.path])
            m_origins.push_back(Origin::Optimizer);
        else if (op.parameters > 0)
            m_origins.push_back(Origin::Model);
        else
            m_origins.push_back(op.stack ? ofStack[op.stack] : Origin::Other);
    }
}

Purpose Purposes::of(const Pool::Block& block) const
{
    const Origin origin = originOf(block.op);
    const bool isKept = block.death == kNoIndex;
    if (origin == Origin::Model && (isKept || !m_knowsLifetimes))
        return Purpose::Parameters;
    if (!m_knowsLifetimes)
        return Purpose::Unknown;
    if (origin == Origin::Backward && (isKept || livesThroughOneOf(block, m_optimizer)))
        return Purpose::Gradients;
    if (isKept)
        return origin == Origin::Optimizer ? Purpose::OptimizerState : Purpose::Unknown;
    return origin == Origin::Other && livesThroughOneOf(block, m_backward) ? Purpose::Activations
                                                                           : Purpose::Temporaries;
}

const Purposes& purposesOf(const ProfileIndex& index, const Pool& pool)
{
    struct OfPools {
        mutable std::mutex mutex;
        mutable std::map<const Pool*, Purposes> known;
    };
    const auto& pools = index.cached<OfPools>([] { return OfPools(); });
    const std::lock_guard lock(pools.mutex);
    return pools.known.try_emplace(&pool, index.profile(), pool).first->second;
}

PurposeBytes bytesByPurpose(const ProfileIndex& index, const Pool& pool, Moment moment)
{
    const Purposes& purposes = purposesOf(index, pool);
    PurposeBytes bytes{.beforeRecording = pool.bytesAt(moment)};
    for (const std::uint32_t position : pool.aliveAt(moment)) {
        const Pool::Block& block = pool.blocks[position];
        limits::addBytes(bytes.ofPurpose[static_cast<std::size_t>(purposes.of(block))], block.bytes);
        limits::addBytes(bytes.beforeRecording, -block.bytes);
    }
    return bytes;
}

} // namespace opscope
