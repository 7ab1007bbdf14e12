#pragma once

#include "profile/ids.h"

#include <optional>
#include <string_view>

namespace opscope {

/// The arguments of events that some mapping reads. Those from `FirstText` on hold a `StringId`, the rest a number.
enum class Key : std::uint8_t {
    Correlation,
    ExternalId,
    SequenceNumber,
    ForwardThread,
    Device,
    Bytes,
    Address,
    TotalAllocated,
    TotalReserved,
    DeviceType,
    DeviceIndex,
    ProgramId,
    GroupId,
    StepNumber,
    ProducerType,
    Producer,
    ConsumerType,
    Consumer,
    DeviceOffsetPs,
    DeviceDurationPs,
    BytesAllocated,
    RequestedBytes,
    AllocationBytes,
    IndexOnHost,
    OutputSize,
    ExportedOp,
    ExportedStep,
    ExportedSelf,
    ExportedRuns,
    FirstText,
    Name = FirstText,
    Op,
    OpName,
    ParentName,
    Provider,
    LongName,
    DisplayName,
    HloOp,
    HloModule,
    TfOp,
    LevelZero,
    Annotation,
    StepName,
    SourceStack,
    AllocatorName,
    CallStack,
    InputShapes,
    /// May repeat: `input0`, `input1`, and so on. The text is the number, a blank and the value.
    Input,
    Snapshot,
    Unused,
};

/// The key that an argument or stat with this name feeds, or `Key::Unused`.
Key keyNamed(std::string_view name);

inline bool holdsText(Key key)
{
    return key >= Key::FirstText;
}

/// Where an event's facts start.
using FactsId = Id<struct FactsTag>;

/// A few (key, value) pairs for each event, in nine bytes a pair.
class Facts {
public:
    /// Adds a pair to the event that `finish` will end.
    void add(Key key, std::int64_t value)
    {
        m_keys.push_back(static_cast<std::uint8_t>(key));
        m_values.push_back(value);
    }
    /// Returns none if no pair was added.
    FactsId finish()
    {
        if (m_open == m_keys.size())
            return {};
        m_keys.back() |= kLast;
        return FactsId(std::exchange(m_open, m_keys.size()));
    }
    void clear()
    {
        m_keys.clear();
        m_values.clear();
        m_open = 0;
    }

    template <class Use>
    void forEach(FactsId facts, Use use) const
    {
        for (std::size_t at = facts.index; facts; ++at) {
            use(static_cast<Key>(m_keys[at] & ~kLast), m_values[at]);
            if ((m_keys[at] & kLast) != 0)
                break;
        }
    }
    /// The last value under `key`.
    std::optional<std::int64_t> number(FactsId facts, Key key) const
    {
        std::optional<std::int64_t> found;
        forEach(facts, [&](Key other, std::int64_t value) { found = other == key ? value : found; });
        return found;
    }
    StringId text(FactsId facts, Key key) const
    {
        return StringId(static_cast<std::size_t>(number(facts, key).value_or(kNoIndex)));
    }

private:
    static constexpr std::uint8_t kLast = 0x80;

    std::vector<std::uint8_t> m_keys;
    std::vector<std::int64_t> m_values;
    std::size_t m_open = 0;
};

} // namespace opscope
