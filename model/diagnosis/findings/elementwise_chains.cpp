#include "diagnosis/findings/kernel_changes.h"
#include "diagnosis/findings/spans.h"
#include "measures/kernels.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {
namespace {

/// Says how a compiler would treat one of PyTorch's eager kernels.
enum class Fusing : std::uint8_t {
    /// The kernel stays as it is, as a matmul does, and so ends a chain.
    Never,
    /// The kernel works on each element by itself. Casts, copies and concatenations do too.
    Elementwise,
    /// The kernel reduces or normalises, so a fused kernel still makes a pass for it.
    Reducing,
};

Fusing fusingOf(const Profile& profile, SliceId kernel)
{
    // The compiler sees only PyTorch's own ops, and leaves those alone that a library runs or that are fused already.
    const std::string_view type = profile.strings[profile.ops[profile.slices.op[kernel]].type];
    static const RE2 kLeftAsItIs("^aten::_(foreach|fused_(adam|sgd|adagrad))|convolution|attention|rnn");
    if (!type.starts_with("aten::") || RE2::PartialMatch(type, kLeftAsItIs))
        return Fusing::Never;
    if (const Formula* formula = formulaFor(type)) {
        if (countsFlops(formula->family))
            return Fusing::Never;
        return formula->family <= OpFamily::Copy ? Fusing::Elementwise : Fusing::Reducing;
    }
    const std::string_view kernelClass = kernelClassOf(profile, kernel);
    if (kernelClass == "elementwise" || kernelClass == "copy")
        return Fusing::Elementwise;
    return kernelClass == "normalisation" ? Fusing::Reducing : Fusing::Never;
}

/// Finds the chains of kernels that follow each other on a stream and that a compiler would fuse.
class ChainFinder {
public:
    explicit ChainFinder(const PlanSoFar& inspection)
        : changes(inspection), m_inspection(inspection), m_profile(inspection.profile), m_slices(m_profile.slices),
          m_optimizer(inspection, optimizerSteps(m_profile)), m_compiled(compiledCode(inspection))
    {
        for (const Resource& stream : inspection.graph.resources) {
            if (stream.kind != Resource::Kind::Stream)
                continue;
            for (const PieceId piece : stream.pieces) {
                const SliceId kernel = inspection.ownerOf(piece).slice;
                if (!m_chain.empty() && !areInOnePass(m_chain.back(), kernel))
                    endChain();
                if (isLink(kernel))
                    m_chain.push_back(kernel);
                else if (!isFill(kernel))
                    endChain();
            }
            endChain();
        }
    }

    KernelChanges changes;
    std::set<StringId> types;
    std::size_t longest = 0;

private:
    Fusing fusingOfKernel(SliceId kernel)
    {
        if (m_slices.work[kernel] != WorkKind::Compute)
            return Fusing::Never;
        const auto [known, isNew] =
            m_fusings.try_emplace({m_profile.kernelNameOf(kernel), m_inspection.typeOf(kernel)});
        if (isNew)
            known->second = fusingOf(m_profile, kernel);
        return known->second;
    }

    bool isFill(SliceId slice) const
    {
        const CopyId copy = m_profile.detailsOf(slice).copy;
        return copy && m_profile.copies[copy].direction == Copy::Direction::Fill;
    }

    /// Says whether one compiled graph could hold both kernels. None reaches into the next step or the backward pass.
    bool areInOnePass(SliceId first, SliceId second) const
    {
        constexpr double kLongestPauseMicros = 1000;
        return m_slices.step[first] == m_slices.step[second] &&
               m_profile.ops[m_slices.op[first]].gradient == m_profile.ops[m_slices.op[second]].gradient &&
               m_profile.micros(m_slices.start[second] - m_slices.end(first)) < kLongestPauseMicros;
    }

    bool isLink(SliceId kernel)
    {
        return fusingOfKernel(kernel) != Fusing::Never && changes.isOpen(kernel) && !m_optimizer.launches(kernel) &&
               !m_compiled.launches(kernel);
    }

    void endChain()
    {
        // A fused kernel still reads the inputs that only the other kernels had, which is taken to cost 1/n of their
        // time.
        constexpr Ticks kInputsFraction = 5;
        if (m_chain.size() > 1) {
            Ticks all = 0;
            Ticks longestKernel = 0;
            Ticks reducing = 0;
            for (const SliceId kernel : m_chain) {
                all += m_slices.duration[kernel];
                longestKernel = std::max(longestKernel, m_slices.duration[kernel]);
                reducing += fusingOfKernel(kernel) == Fusing::Reducing ? m_slices.duration[kernel] : 0;
            }
            const auto kept =
                static_cast<double>(std::max(longestKernel + (all - longestKernel) / kInputsFraction, reducing));
            for (const SliceId kernel : m_chain) {
                changes.scale(kernel, kept / static_cast<double>(all));
                if (kernel != m_chain.front())
                    changes.dropLaunchOf(kernel);
                types.insert(m_inspection.typeOf(kernel));
            }
            longest = std::max(longest, m_chain.size());
        }
        m_chain.clear();
    }

    const PlanSoFar& m_inspection;
    const Profile& m_profile;
    const Slices& m_slices;
    Spans m_optimizer;
    Spans m_compiled;
    absl::flat_hash_map<std::pair<StringId, StringId>, Fusing> m_fusings;
    std::vector<SliceId> m_chain;
};

} // namespace

std::vector<Finding> findElementwiseChains(const PlanSoFar& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const ChainFinder chains(inspection);
    if (!chains.changes.owns(kNotableShare))
        return {};
    return chains.changes.complete({
        .kind = "unfused_elementwise",
        .title = "Chains of elementwise kernels each pass through memory",
        .evidence = fmt::format("Chains of up to {} elementwise kernels, casts and reductions own {}.", chains.longest,
                                inspection.describeWallTime(chains.changes.wallMicros())),
        .advice = "Let torch.compile fuse them. The saving assumes that each chain then costs as much as its longest "
                  "kernel and a fifth of the others.",
        .link = linkToRates(inspection, chains.types),
        .remedy = {.leastShareOfStep = kNotableShare, .guessesKernels = true},
    });
}

} // namespace opscope
