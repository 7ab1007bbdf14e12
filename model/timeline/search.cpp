#include "timeline/search.h"

#include "base/json_text.h"
#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

namespace opscope {
namespace {

/// Returns the regex that finds `text`. Producers differ in whether a blank follows a comma, so `[5, 16]`
/// also finds `[5,16]`.
std::string patternFor(std::string_view text)
{
    std::vector<std::string> parts;
    for (const std::string_view part : text::split(text, ","))
        parts.push_back(RE2::QuoteMeta(parts.empty() ? part : text::trimmed(part)));
    return fmt::format("(?i)({})", fmt::join(parts, R"(,\s*)"));
}

/// Says whether the regex is found in a value of the arguments. Keys do not count, since every kernel has a `block` and
/// every op an `Input type`.
bool valuesHold(std::string_view arguments, const RE2& regex)
{
    for (re2::StringPiece rest(arguments); RE2::FindAndConsume(&rest, regex);) {
        const std::string_view after(rest.data(), rest.size());
        const std::size_t quote = after.find('"');
        const bool isInKey =
            quote != std::string_view::npos && after.substr(json::skipBlanks(after, quote + 1)).starts_with(':');
        if (!isInKey)
            return true;
    }
    return false;
}

/// Returns which sets of arguments hold the regex. Going through the store in its own order unpacks each block once.
Column<ArgumentsId, bool> searchArguments(const ArgumentStore& store, const RE2& regex, const Progress& progress)
{
    Column<ArgumentsId, bool> hits(store.nextIndex());
    ArgumentStore::Reader reader(store);
    for (const ArgumentsId id : hits.ids()) {
        progress.check();
        hits[id] = valuesHold(reader[id], regex);
    }
    return hits;
}

} // namespace

Highlight highlightText(const Timeline& timeline, std::string_view text, const std::optional<TimeRange>& range,
                        const Progress& progress)
{
    const Profile& profile = timeline.profile();
    const Slices& slices = profile.slices;
    const RE2 regex(patternFor(text), RE2::Quiet);
    const Column<ArgumentsId, bool> argumentHits = searchArguments(*profile.arguments, regex, progress);
    Memo<StringId, bool> strings;
    Memo<OpId, bool> opNames;
    const auto stringHolds = [&](StringId id) {
        return id && strings.get(id, [&] { return RE2::PartialMatch(profile.strings[id], regex); });
    };
    const auto opNameHolds = [&](OpId op) {
        return opNames.get(op, [&] { return RE2::PartialMatch(profile.name(op), regex); });
    };
    const auto isInRange = [&](SliceId slice) {
        return !range || (Wide{slices.start[slice]} * profile.picosPerTick() < range->toPicos &&
                          Wide{slices.end(slice)} * profile.picosPerTick() > range->fromPicos);
    };
    return highlightWhere(timeline, progress, [&](SliceId slice) {
        if (profile.deviceOf(slice).redundant || !isInRange(slice))
            return false;
        const StringId name = slices.name[slice];
        if (stringHolds(name) || stringHolds(profile.detailsOf(slice).kernelName) ||
            (slices.arguments[slice] && argumentHits[slices.arguments[slice]]))
            return true;
        // A slice with no name of its own is labelled with the name of its op.
        const OpId op = slices.op[slice];
        return op && (stringHolds(profile.ops[op].type) || (!name && opNameHolds(op)));
    });
}

} // namespace opscope
