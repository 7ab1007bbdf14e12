#include "sql/columns.h"

#include "profile/frames.h"
#include "schedule/call_tree.h"
#include "sql/nanos.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unordered_map>

#include <set>

namespace opscope {

ColumnOpener lookedUp(ColumnOpener inner, ColumnOpener outer)
{
    return [inner = std::move(inner), outer = std::move(outer)](const SqlSource& source) -> ColumnReader {
        return [readInner = inner(source), readOuter = outer(source)](std::size_t row) {
            const SqlValue key = readInner(row);
            const auto* number = std::get_if<std::int64_t>(&key);
            return number != nullptr ? readOuter(static_cast<std::size_t>(*number)) : SqlValue();
        };
    };
}

ColumnReader readOnceEach(std::function<std::string(std::size_t id)> describe)
{
    return [describe = std::move(describe),
            known = std::unordered_map<std::size_t, std::string>()](std::size_t id) mutable {
        auto found = known.find(id);
        if (found == known.end())
            found = known.emplace(id, describe(id)).first;
        return orNull(found->second);
    };
}

ColumnReader readMoments(const SqlSource& source)
{
    return [nanos = SqlNanos(source.profile())](std::size_t ticks) { return nanos.at(static_cast<Ticks>(ticks)); };
}

ColumnReader readLengths(const SqlSource& source)
{
    return [nanos = SqlNanos(source.profile())](std::size_t ticks) { return nanos.length(static_cast<Ticks>(ticks)); };
}

ColumnReader readStrings(const SqlSource& source)
{
    return [&strings = source.profile().strings](std::size_t id) { return orNull(strings[StringId(id)]); };
}

ColumnReader readRankNumbers(const SqlSource& source)
{
    const Profile& profile = source.profile();
    std::vector<std::int64_t> numbers;
    for (const RankId rank : profile.ranks.ids()) {
        if (const std::optional<std::int64_t> stated = numberOfRank(profile.rankName(rank)))
            numbers.push_back(*stated);
    }
    if (std::set(numbers.begin(), numbers.end()).size() != profile.ranks.size())
        return readRowNumbers(source);
    return [numbers](std::size_t rank) { return numbers[rank]; };
}

ColumnReader readStepNumbers(const SqlSource& source)
{
    return [&steps = source.profile().steps](std::size_t step) { return steps[StepId(step)].number; };
}

ColumnReader readOpTypes(const SqlSource& source)
{
    const Profile& profile = source.profile();
    return [&profile](std::size_t op) { return orNull(profile.strings[profile.ops[OpId(op)].type]); };
}

ColumnReader readOpScopes(const SqlSource& source)
{
    // The names of all scopes could take far more memory than the profile, so only the latest is kept.
    return [&profile = source.profile(), name = std::string()](std::size_t op) mutable {
        profile.writeName(profile.ops[OpId(op)].path, name);
        return orNull(name);
    };
}

ColumnReader readOpStacks(const SqlSource& source)
{
    return [&profile = source.profile()](std::size_t op) { return sqlId(profile.codeStack(OpId(op))); };
}

ColumnReader readFrameLabels(const SqlSource& source)
{
    return readOnceEach([&profile = source.profile()](std::size_t id) { return frameLabel(profile, FrameId(id)); });
}

ColumnReader readOwnLines(const SqlSource& source)
{
    const Profile& profile = source.profile();
    return readOnceEach([&profile, &calls = callTreeOf(*source.index, source.progress)](std::size_t stack) {
        return frameLabel(profile, ownFrame(profile, calls.stacks, StackId(stack)));
    });
}

ColumnReader readOwnStacks(const SqlSource& source)
{
    const Profile& profile = source.profile();
    const CallTree& calls = callTreeOf(*source.index, source.progress);
    return readOnceEach([&profile, &calls](std::size_t stack) {
        std::vector<std::string> labels;
        for (const FrameId frame : profile.framesOf(calls.stacks, StackId(stack))) {
            if (!profile.frames[frame].isLibrary)
                labels.push_back(frameLabel(profile, frame));
        }
        return fmt::to_string(fmt::join(labels, kFrameSeparator));
    });
}

} // namespace opscope
