#pragma once

#include "base/text.h"
#include "readers/protobuf/wire.h"
#include "readers/trace/facts.h"
#include "xspace.pb.h"

#include <absl/container/flat_hash_map.h>

/// A plane's events and stats name their kinds by number. This file has the tables of those kinds.
namespace opscope::xspace {

struct StatKind {
    std::string_view name;
    KeysOfArgument keys;
};

struct Stat {
    /// The kind is never null once the stat has been parsed.
    const StatKind* kind = nullptr;
    wire::Field value;
    /// The text is none unless the value is a string or a reference to one.
    std::optional<std::string_view> text;
};

/// Holds what all events of one kind share.
struct EventKind {
    StringId name;
    /// The id refers to the file's `Events::facts`, and not to those of a batch.
    FactsId facts;
    /// Holds the kind's stats as a JSON object. It is empty if there are none, or if arguments are not kept.
    std::string arguments;
};

/// Holds a plane's kinds by number. It is filled before the plane's events are read, and from then on threads share it.
struct PlaneKinds {
    absl::flat_hash_map<std::uint64_t, StatKind> stats;
    absl::flat_hash_map<std::uint64_t, EventKind> events;

    /// Returns the kind with this id, or a kind without a name if the plane lacks it.
    const StatKind& statKind(std::uint64_t id) const
    {
        static const StatKind kUnknown;
        const auto found = stats.find(id);
        return found == stats.end() ? kUnknown : found->second;
    }

    /// Parses `message` into `stat`, which must be newly constructed. Throws `wire::Damaged`.
    void parseStat(const wire::Field& message, Stat& stat) const
    {
        std::uint64_t id = 0;
        for (const wire::Field& field : message.message()) {
            if (field.number == pb::XStat::kMetadataIdFieldNumber)
                id = field.value;
            else
                stat.value = field;
        }
        stat.kind = &statKind(id);
        if (stat.value.number == pb::XStat::kStrValueFieldNumber)
            stat.text = stat.value.bytes;
        else if (stat.value.number == pb::XStat::kRefValueFieldNumber)
            stat.text = statKind(stat.value.value).name;
    }
};

/// Adds the stat to `facts` in each form in which a mapping has asked for it. Its text goes to `strings.intern`.
template <class Strings>
void addFacts(const Stat& stat, Strings& strings, Facts& facts)
{
    const KeysOfArgument& keys = stat.kind->keys;
    const bool isInteger = stat.value.number == pb::XStat::kUint64ValueFieldNumber ||
                           stat.value.number == pb::XStat::kInt64ValueFieldNumber;
    if (!keys.isWanted() || (!isInteger && !stat.text))
        return;
    if (keys.text != kNoKey) {
        const StringId text =
            stat.text ? strings.intern(*stat.text) : strings.intern(std::to_string(stat.value.integer()));
        facts.add(keys.text, text.index);
    }
    if (keys.number == kNoKey)
        return;
    if (!stat.text)
        facts.add(keys.number, stat.value.integer());
    else if (const std::optional<std::int64_t> number = text::toInteger(*stat.text))
        facts.add(keys.number, *number);
}

/// Returns a JSON object with the members of `shared`, which may be empty, and then the stats. Returns an empty string
/// if the object would have no members.
std::string argumentsOf(std::string_view shared, const std::vector<Stat>& stats);

} // namespace opscope::xspace
