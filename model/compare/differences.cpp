#include "compare/differences.h"

#include "base/text.h"
#include "base/unicode.h"
#include "compare/fairness.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace opscope {
namespace {

/// Holds how a recording was made, as far as that takes a look at all of its slices.
struct Setup {
    /// The inputs of the first execution of each type of op.
    std::map<std::string_view, SignatureId> firstSignatures;
};

const Setup& setupOf(const ProfileIndex& index)
{
    return index.cached<Setup>([&] {
        const Profile& profile = index.profile();
        const Slices& slices = profile.slices;
        Column<OpId, SliceId> firstOfOp(profile.ops.size());
        for (const SliceId slice : profile.signatures.empty() ? IdRange<SliceId>() : slices.ids()) {
            if (slices.kind[slice] == SliceKind::Cpu && !firstOfOp[slices.op[slice]] &&
                profile.detailsOf(slice).signature)
                firstOfOp[slices.op[slice]] = slice;
        }
        std::erase(firstOfOp, SliceId());
        std::ranges::stable_sort(firstOfOp, {}, [&](SliceId slice) { return slices.start[slice]; });
        Setup setup;
        for (const SliceId slice : firstOfOp) {
            setup.firstSignatures.emplace(profile.strings[profile.ops[slices.op[slice]].type],
                                          profile.detailsOf(slice).signature);
        }
        return setup;
    });
}

/// Returns the models of the accelerators that did any work. The result is empty if they were not recorded.
std::string modelsOf(const Profile& profile)
{
    std::set<std::string_view> models;
    for (const Lane& lane : profile.lanes) {
        const GpuId gpu = profile.devices[lane.device].gpu;
        if (gpu && profile.gpus[gpu].model && !lane.slices.empty())
            models.insert(profile.strings[profile.gpus[gpu].model]);
    }
    return fmt::to_string(fmt::join(models, " and "));
}

std::string worldSizeOf(const Profile& profile)
{
    std::int64_t size = std::ssize(profile.ranks);
    for (const Rank& rank : profile.ranks)
        size = std::max(size, rank.worldSize);
    return std::to_string(size);
}

/// Returns the profiler and those of its options that slow a program down.
std::string profilerOf(const Profile& profile)
{
    const auto hasBlocks = [](const Counter& counter) { return counter.isLedger || !counter.allocations.empty(); };
    std::vector<std::string_view> options;
    if (profile.slices.any(SliceKind::Accelerator))
        options.emplace_back("kernels");
    if (profile.slices.any(SliceKind::PythonFrame))
        options.emplace_back("stacks");
    if (!profile.signatures.empty())
        options.emplace_back("shapes");
    if (std::ranges::any_of(*profile.counters, hasBlocks))
        options.emplace_back("memory");
    return fmt::format("{} ({}){}", text::before(profile.producer, ", exported"),
                       options.empty() ? "ops alone" : fmt::to_string(fmt::join(options, ", ")),
                       profile.profiledStepMicros ? " with its cost taken out" : "");
}

/// Holds the first size that differs between the inputs of one type of op.
struct ChangedSize {
    std::string_view opType;
    std::size_t axis = 0;
    std::span<const std::int64_t> before;
    std::span<const std::int64_t> now;

    double ratio() const { return static_cast<double>(now[axis]) / static_cast<double>(before[axis]); }
};

std::optional<ChangedSize> firstChangedSize(const Profile& now, SignatureId nowId, const Profile& before,
                                            SignatureId beforeId)
{
    const std::vector<Operand>& nowOperands = now.signatures[nowId].operands;
    const std::vector<Operand>& beforeOperands = before.signatures[beforeId].operands;
    for (std::size_t i = 0; i < std::min(nowOperands.size(), beforeOperands.size()); ++i) {
        if (!nowOperands[i].shape || !beforeOperands[i].shape)
            continue;
        const std::vector<std::int64_t>& nowSizes = now.shapes[nowOperands[i].shape];
        const std::vector<std::int64_t>& beforeSizes = before.shapes[beforeOperands[i].shape];
        if (nowSizes.size() != beforeSizes.size() || nowSizes == beforeSizes)
            continue;
        const auto axis = static_cast<std::size_t>(std::ranges::mismatch(nowSizes, beforeSizes).in1 - nowSizes.begin());
        if (nowSizes[axis] > 0 && beforeSizes[axis] > 0)
            return ChangedSize{{}, axis, beforeSizes, nowSizes};
    }
    return std::nullopt;
}

/// Finds a size that changed by one factor in the inputs of many types of op, as the size of a batch does. A change to
/// one layer is no such difference, since the rows of the comparison show it.
std::optional<Difference> differenceInShapes(const ProfileIndex& now, const ProfileIndex& before)
{
    constexpr double kLeastShareOfTypes = 0.25;
    const auto& signaturesBefore = setupOf(before).firstSignatures;
    std::map<double, std::vector<ChangedSize>> changesByRatio;
    double sharedTypes = 0;
    for (const auto& [type, signature] : setupOf(now).firstSignatures) {
        const auto other = signaturesBefore.find(type);
        const auto isTensor = [](const Operand& operand) { return static_cast<bool>(operand.shape); };
        if (other == signaturesBefore.end() ||
            std::ranges::none_of(now.profile().signatures[signature].operands, isTensor))
            continue;
        ++sharedTypes;
        if (std::optional<ChangedSize> change =
                firstChangedSize(now.profile(), signature, before.profile(), other->second)) {
            change->opType = type;
            changesByRatio[change->ratio()].push_back(*change);
        }
    }
    const auto commonest =
        std::ranges::max_element(changesByRatio, {}, [](const auto& entry) { return entry.second.size(); });
    if (commonest == changesByRatio.end() ||
        static_cast<double>(commonest->second.size()) < kLeastShareOfTypes * sharedTypes)
        return std::nullopt;

    // Some ops see the batch merged with other axes, so the smallest size is the one that the user set.
    const ChangedSize change = std::ranges::min(
        commonest->second, {}, [](const ChangedSize& each) { return std::pair(each.before[each.axis], each.axis); });
    if (change.axis == 0)
        return Difference{"batch_size", "Batch size, or leading dimension", std::to_string(change.before.front()),
                          std::to_string(change.now.front())};
    return Difference{"shapes", fmt::format("Input of {}", change.opType),
                      fmt::to_string(fmt::join(change.before, "x")), fmt::to_string(fmt::join(change.now, "x"))};
}

} // namespace

std::string Difference::describe() const
{
    return unicode::printable(fmt::format("{}: {} in the baseline, but {} in this run", title, before, now));
}

std::vector<Difference> differencesOf(const Question& question)
{
    if (!question.baseline)
        return {};
    const Profile& now = question.index->profile();
    const Profile& before = question.baseline->profile();
    std::vector<Difference> differences{{"device", "Accelerator", modelsOf(before), modelsOf(now)},
                                        {"world_size", "Ranks", worldSizeOf(before), worldSizeOf(now)}};
    if (std::optional<Difference> shapes = differenceInShapes(*question.index, *question.baseline))
        differences.push_back(std::move(*shapes));
    if (now.slices.size() > 0 && before.slices.size() > 0)
        differences.push_back({"profiler", "Profiler", profilerOf(before), profilerOf(now)});
    differences.push_back({"versions", "Versions", before.versions, now.versions});
    std::erase_if(differences, [](const Difference& each) {
        return each.before.empty() || each.now.empty() || each.before == each.now;
    });
    return differences;
}

std::vector<std::string> warningsOf(const Question& question)
{
    std::vector<std::string> warnings;
    for (const Difference& difference : differencesOf(question))
        warnings.push_back(difference.describe());
    for (const std::string& mismatch : {rankMismatchOf(question), iterationMismatchOf(question)}) {
        if (!mismatch.empty())
            warnings.push_back(mismatch);
    }
    return warnings;
}

std::vector<std::string> notesOf(const Question& question)
{
    std::vector<std::string> notes = warningsOf(question);
    std::ranges::move(question.index->profile().notes.texts(), std::back_inserter(notes));
    if (question.baseline) {
        for (const std::string& note : question.baseline->profile().notes.texts())
            notes.push_back(std::string(kBaselineNotePrefix) + note);
    }
    return notes;
}

} // namespace opscope
