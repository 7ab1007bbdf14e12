#include "costs/cost_index.h"

#include "base/input_limits.h"
#include "base/memo.h"
#include "base/text.h"
#include "costs/costed_ops.h"
#include "measures/kernels.h"
#include "passes/work_names.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace opscope {
namespace {

double unlessAbsurd(double amount)
{
    constexpr double kLargestAmount = 1e18;
    return amount >= 0 && amount <= kLargestAmount ? amount : NAN;
}

/// Returns `cost` with the figures that the producer has stated in place of its own.
Cost withStated(Cost cost, const StatedCost& stated)
{
    if (stated.flops > 0) {
        cost.family = OpFamily::Stated;
        cost.flops = static_cast<double>(stated.flops);
    }
    if (stated.bytes > 0)
        cost.bytes = static_cast<double>(stated.bytes);
    if (stated.mainMemoryBytes)
        cost.mainMemoryBytes = static_cast<double>(*stated.mainMemoryBytes);
    return cost;
}

class CostFinder {
public:
    CostFinder(const Profile& profile, CostIndex& index)
        : m_profile(profile), m_slices(profile.slices), m_index(index), m_ownerOf(m_slices.size())
    {
        m_unknownFlops = m_index.costs.add({});
        m_noWork = m_index.costs.add({.family = OpFamily::Elementwise});
    }

    void find()
    {
        if (!m_profile.signatures.empty())
            findOpsWithFormulas();
        findKernelsThatCountAlone();
        if (!m_profile.signatures.empty())
            findProductsWithoutFormulas();
        findOpsOfGraph();
        shareAmongKernels();
        forgetTimesOfUnseenWork();
        limitSumOfFlops();
    }

private:
    CostedId add(SliceId slice, CostId cost)
    {
        m_launchCounts.push_back(0);
        return m_index.slices.add({.slice = slice, .cost = cost, .arithmetic = m_index.costs[cost].arithmetic});
    }

    CostId addCost(Cost cost)
    {
        cost.flops = unlessAbsurd(cost.flops);
        cost.bytes = unlessAbsurd(cost.bytes);
        return m_index.costs.add(cost);
    }

    /// Returns the cost that the formula for an op type gives, or none if the type has no formula.
    CostId costByFormula(StringId type, const SliceDetails& details)
    {
        const Formula* formula = m_formulas.get(type, [&] { return formulaFor(m_profile.strings[type]); });
        if (formula == nullptr)
            return {};
        CostId& known = m_costsOfCalls[{type, details.signature, details.statedCost}];
        if (known)
            return known;
        Cost cost;
        if (details.signature)
            cost = formula->costOf(Call(m_profile, m_profile.strings[type], m_profile.signatures[details.signature]));
        cost.family = formula->family;
        known = addCost(details.statedCost ? withStated(cost, m_profile.statedCosts[details.statedCost]) : cost);
        return known;
    }

    bool startsKernel(SliceId call)
    {
        const StringId name = m_profile.ops[m_slices.op[call]].type;
        return m_startsKernel.get(name,
                                  [&] { return purposeOfCall(m_profile.strings[name]) == CallPurpose::StartKernel; });
    }

    /// Adds the outermost ops that have a formula. A slice comes after its parent, so one sweep hands each op's cost
    /// down to all that lies inside it.
    void findOpsWithFormulas()
    {
        for (const SliceId slice : m_slices.ids()) {
            if (m_slices.kind[slice] != SliceKind::Cpu)
                continue;
            const CostedId outer = m_slices.parent[slice] ? m_ownerOf[m_slices.parent[slice]] : CostedId();
            if (outer) {
                m_ownerOf[slice] = outer;
                if (m_profile.hasRole(slice, OpRole::RuntimeCall) && startsKernel(slice))
                    ++m_launchCounts[outer];
                if (m_profile.detailsOf(slice).captured)
                    m_index.slices[outer].cost = m_noWork;
            } else if (m_profile.hasRole(slice, OpRole::Operator)) {
                const CostId cost = costByFormula(m_profile.ops[m_slices.op[slice]].type, m_profile.detailsOf(slice));
                if (cost && !(countsFlops(m_index.costs[cost].family) && isRedoneInside(m_profile, slice)))
                    m_ownerOf[slice] = add(slice, cost);
            }
        }
    }

    bool isOfClassWithFlops(SliceId kernel)
    {
        if (m_slices.work[kernel] != WorkKind::Compute)
            return false;
        const std::pair key(m_profile.kernelNameOf(kernel), m_profile.ops[m_slices.op[kernel]].type);
        const auto [entry, isNew] = m_hasClassWithFlops.try_emplace(key);
        if (isNew)
            entry->second = isClassWithFlops(kernelClassOf(m_profile, kernel));
        return entry->second;
    }

    CostId costAsStated(StatedCostId id)
    {
        return m_costsAsStated.get(
            id, [&] { return addCost(withStated({.family = OpFamily::Elementwise}, m_profile.statedCosts[id])); });
    }

    CostId costOfCopy(CopyId id)
    {
        return m_costsOfCopies.get(id, [&] {
            const Copy& copy = m_profile.copies[id];
            const auto bytes = static_cast<double>(*copy.bytes);
            if (copy.crossesLink())
                return addCost({.family = OpFamily::Copy, .bytes = bytes, .mainMemoryBytes = 0});
            return addCost(
                {.family = OpFamily::Copy, .bytes = copy.direction == Copy::Direction::Fill ? bytes : 2 * bytes});
        });
    }

    /// Returns the costed slice that stands for the captured op that a replayed kernel works for, or none if that op
    /// has no formula. It is the op's first kernel in the replay.
    CostedId replayedOpOf(SliceId kernel, const CapturedCall& call)
    {
        const CostId cost = costByFormula(call.type, {.signature = call.signature, .statedCost = call.statedCost});
        if (!cost)
            return {};
        CostedId& costed = m_replayedOps[{m_slices.launcher[kernel], call.number}];
        if (!costed)
            costed = add(kernel, cost);
        return costed;
    }

    void findKernelsThatCountAlone()
    {
        for (const SliceId slice : m_slices.ids()) {
            if (m_slices.kind[slice] != SliceKind::Accelerator || m_profile.ops[m_slices.op[slice]].flopsPerRun != 0)
                continue;
            const SliceDetails details = m_profile.detailsOf(slice);
            CostedId op = m_slices.launcher[slice] ? m_ownerOf[m_slices.launcher[slice]] : CostedId();
            if (!op && details.captured)
                op = replayedOpOf(slice, m_profile.capturedCalls[details.captured]);
            if (op)
                m_ownerOf[slice] = op;
            else if (details.statedCost)
                m_ownerOf[slice] = add(slice, costAsStated(details.statedCost));
            else if (details.copy && m_profile.copies[details.copy].bytes)
                m_ownerOf[slice] = add(slice, costOfCopy(details.copy));
            else if (isOfClassWithFlops(slice))
                m_ownerOf[slice] = add(slice, m_unknownFlops);
        }
    }

    /// Adds the ops that multiply matrices, and hold neither an op nor a kernel that stands for those flops.
    void findProductsWithoutFormulas()
    {
        Column<SliceId, bool> holdsFlops(m_slices.size());
        const auto markAround = [&](SliceId slice) {
            for (; slice && !holdsFlops[slice]; slice = m_slices.parent[slice])
                holdsFlops[slice] = true;
        };
        for (const CostedSlice& costed : m_index.slices) {
            if (countsFlops(m_index.costOf(costed).family))
                markAround(m_slices.launcher[costed.slice] ? m_slices.launcher[costed.slice] : costed.slice);
        }
        for (const SliceId slice : m_profile.capturedCalls.empty() ? IdRange<SliceId>() : m_slices.ids()) {
            if (m_slices.kind[slice] == SliceKind::Cpu && m_profile.detailsOf(slice).captured)
                markAround(slice);
        }
        Memo<StringId, bool> multiplies;
        // Going backwards finds the innermost such op first.
        for (std::size_t position = m_slices.size(); position > 0; --position) {
            const SliceId slice(position - 1);
            if (m_ownerOf[slice] || holdsFlops[slice] || !m_profile.hasRole(slice, OpRole::Operator))
                continue;
            const StringId type = m_profile.ops[m_slices.op[slice]].type;
            if (multiplies.get(type, [&] { return multipliesMatrices(m_profile.strings[type]); })) {
                add(slice, m_unknownFlops);
                markAround(slice);
            }
        }
    }

    /// Says whether an op of a graph is of a type that should have flops. TensorFlow 1 cannot count the flops of an op
    /// whose shapes it does not know.
    bool lacksFlopsInGraph(const Op& op)
    {
        return m_profile.mean == Mean::PerOp && m_isTypeWithFlops.get(op.type, [&] {
            const std::string_view type = m_profile.strings[op.type];
            return isClassWithFlops(classOfKernel(type, type, type));
        });
    }

    void findOpsOfGraph()
    {
        absl::flat_hash_map<std::pair<OpId, StepId>, CostedId> costedInStep;
        const bool isGraph = std::ranges::any_of(m_profile.ops, [](const Op& op) { return op.recordedSteps > 0; });
        for (const SliceId slice : isGraph ? m_slices.ids() : IdRange<SliceId>()) {
            if (!m_slices.isSummed(slice) || m_ownerOf[slice])
                continue;
            const Op& op = m_profile.ops[m_slices.op[slice]];
            if (op.flopsPerRun == 0) {
                if (m_slices.counted[slice] != 0 && !isLaunchOnly(slice) && lacksFlopsInGraph(op))
                    add(slice, m_unknownFlops);
                continue;
            }
            CostedId& costed = costedInStep[{m_slices.op[slice], m_slices.step[slice]}];
            if (!costed)
                costed = add(slice, m_index.costs.add({.flops = 0}));
            m_ownerOf[slice] = costed;
            if (m_slices.counted[slice] != 0)
                m_index.costs[m_index.slices[costed].cost].flops += static_cast<double>(op.flopsPerRun);
        }
    }

    /// Says whether a host's slice only starts work on a GPU. Where no launches are recorded, the placement of its op
    /// tells that.
    bool isLaunchOnly(SliceId slice) const
    {
        if (m_profile.deviceOf(slice).role == DeviceRole::Scheduling)
            return true;
        return std::ranges::any_of(m_profile.list(m_profile.ops[m_slices.op[slice]].devices), [&](StringId device) {
            const std::string_view name = m_profile.strings[device];
            return name.ends_with("ExecutionProvider") && !name.ends_with("CPUExecutionProvider");
        });
    }

    void shareAmongKernels()
    {
        m_index.kernels = Groups<CostedId, CostIndex::KernelShare>(m_index.slices.size(), [&](auto addKernel) {
            for (const SliceId slice : m_slices.ids()) {
                if (m_ownerOf[slice] && m_slices.kind[slice] == SliceKind::Accelerator)
                    addKernel(m_ownerOf[slice], CostIndex::KernelShare{slice});
            }
        });
        for (const SliceId slice : m_slices.ids()) {
            const CostedId id = m_ownerOf[slice];
            if (!id || m_slices.kind[slice] != SliceKind::Cpu || !m_index.kernels[id].empty())
                continue;
            if (m_launchCounts[id] == 0 && !isLaunchOnly(slice))
                m_index.slices[id].ticks += m_slices.self[slice];
        }
        for (const CostedId id : m_index.slices.ids()) {
            if (!m_index.kernels[id].empty())
                share(id);
        }
    }

    void share(CostedId id)
    {
        CostedSlice& costed = m_index.slices[id];
        const std::span<CostIndex::KernelShare> shares = m_index.kernels[id];
        const auto isOfClass = [&](const CostIndex::KernelShare& each) { return isOfClassWithFlops(each.kernel); };
        const bool hasHelpers = shares.size() > 1 && std::ranges::any_of(shares, isOfClass);

        double sumOfWeights = 0;
        for (CostIndex::KernelShare& each : shares) {
            const Ticks ticks = m_slices.self[each.kernel];
            costed.ticks += ticks;
            if (hasHelpers && !isOfClass(each))
                continue;
            each.fraction = static_cast<double>(std::max<Ticks>(ticks, 1));
            sumOfWeights += each.fraction;
            if (!costed.mainKernel || ticks > m_slices.self[costed.mainKernel])
                costed.mainKernel = each.kernel;
        }
        for (CostIndex::KernelShare& each : shares)
            each.fraction /= sumOfWeights;

        // A kernel that was launched and not recorded would make the rate too high.
        if (std::ssize(shares) < m_launchCounts[id])
            costed.ticks = 0;
        describeMainKernel(costed);
    }

    void describeMainKernel(CostedSlice& costed)
    {
        const StringId name = m_profile.kernelNameOf(costed.mainKernel);
        if (costed.arithmetic == NumberType::Fp32 &&
            m_usesTensorCores.get(name, [&] { return usesTensorCores(m_profile.strings[name]); }))
            costed.arithmetic = NumberType::Tf32;

        const SliceDetails details = m_profile.detailsOf(costed.mainKernel);
        // XLA states no type, and a TPU multiplies in bfloat16.
        if (details.statedCost && text::contains(m_profile.strings[m_profile.deviceOf(costed.mainKernel).name], "tpu"))
            costed.arithmetic = NumberType::Bf16;
        if (details.statedCost && m_profile.statedCosts[details.statedCost].isAsynchronous)
            costed.ticks = 0;
        if (!details.copy || m_index.costOf(costed).family != OpFamily::Copy)
            return;
        const Copy& copy = m_profile.copies[details.copy];
        if (copy.crossesLink() && copy.bytes) {
            costed.cost = costOfCopy(details.copy);
        } else if (copy.crossesLink()) {
            Cost cost = m_index.costOf(costed);
            cost.mainMemoryBytes = 0;
            costed.cost = addCost(cost);
        }
    }

    /// Marks the times of work on the host as unknown if any of it is faster than a CPU can be. If only the host was
    /// profiled, an op on a GPU looks like one on a CPU, and its time is that of its launch. Only its rate gives it
    /// away.
    void forgetTimesOfUnseenWork()
    {
        constexpr double kMostFlopsPerMicro = 100e6;
        constexpr double kMostBytesPerMicro = 5e6;
        const auto isTooFastForHost = [&](const CostedSlice& costed) {
            const double micros = m_profile.micros(costed.ticks);
            const Cost& cost = m_index.costOf(costed);
            return !costed.mainKernel && micros > 0 &&
                   (cost.flops > kMostFlopsPerMicro * micros || cost.bytes > kMostBytesPerMicro * micros);
        };
        if (std::ranges::none_of(m_index.slices, isTooFastForHost))
            return;
        for (CostedSlice& costed : m_index.slices) {
            if (!costed.mainKernel)
                costed.ticks = 0;
        }
    }

    /// Makes a slice's flops unknown if they would take the sum too near the limit of a 64-bit total. The totals are
    /// then marked as partial.
    void limitSumOfFlops()
    {
        double sum = 0;
        for (CostedSlice& costed : m_index.slices) {
            const double flops = m_index.costOf(costed).flops;
            if (sum + flops > static_cast<double>(limits::kFlopsOfSlices))
                costed.cost = m_unknownFlops;
            else if (flops > 0)
                sum += flops;
        }
        m_index.hasFlops = sum > 0;
    }

    const Profile& m_profile;
    const Slices& m_slices;
    CostIndex& m_index;
    /// For each slice, the costed slice that it is, lies inside, or was launched from.
    Column<SliceId, CostedId> m_ownerOf;
    /// For each costed slice, the number of kernels that it launched, whether or not they were recorded.
    Column<CostedId, int> m_launchCounts;
    CostId m_unknownFlops;
    /// An op has this cost if it was captured into a graph, and so ran nothing.
    CostId m_noWork;

    Memo<StringId, const Formula*> m_formulas;
    Memo<StringId, bool> m_startsKernel;
    Memo<StringId, bool> m_usesTensorCores;
    Memo<StringId, bool> m_isTypeWithFlops;
    Memo<StatedCostId, CostId> m_costsAsStated;
    Memo<CopyId, CostId> m_costsOfCopies;
    absl::flat_hash_map<std::tuple<StringId, SignatureId, StatedCostId>, CostId> m_costsOfCalls;
    absl::flat_hash_map<std::pair<SliceId, std::uint32_t>, CostedId> m_replayedOps;
    absl::flat_hash_map<std::pair<StringId, StringId>, bool> m_hasClassWithFlops;
};

} // namespace

CostIndex::CostIndex(const Profile& profile)
{
    CostFinder(profile, *this).find();
}

const CostIndex& costsOf(const ProfileIndex& index)
{
    return index.cached<CostIndex>([&] { return CostIndex(index.profile()); });
}

} // namespace opscope
