#include "readers/pytorch/kineto_waits.h"

#include "base/text.h"
#include "readers/pytorch/kineto_keys.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {
namespace {

class WaitReader {
public:
    WaitReader(Events& events, const SliceRelations& relations)
        : m_events(events), m_profile(events.builder.profile()), m_relations(relations)
    {
    }

    void readAll()
    {
        const std::vector<SliceId> records = listRecords();
        if (records.empty())
            return;
        findStreams();
        findCalls(records);
        for (const SliceId record : records)
            read(record);
    }

private:
    /// Pairs a rank with a correlation id or a stream's number, since those mean something only within one rank.
    using Numbered = std::pair<RankId, std::int64_t>;

    std::vector<SliceId> listRecords() const
    {
        std::vector<SliceId> records;
        Memo<StringId, bool> isOfWaits;
        for (const LaneId lane : m_events.lanes()) {
            if (m_profile.devices[m_events.lane(lane).device].role == DeviceRole::Host)
                continue;
            for (const SliceId slice : m_events.lane(lane).slices) {
                const StringId category = m_events.category(slice);
                if (isOfWaits.get(category, [&] { return m_events.builder[category].ends_with("_sync"); }))
                    records.push_back(slice);
            }
        }
        return records;
    }

    std::optional<std::int64_t> ownStreamOf(SliceId slice) const
    {
        const std::optional<std::int64_t> stated = m_events.number(slice, kineto::kStream);
        return stated ? stated : text::toInteger(m_events.builder[m_events.thread(m_events.slices.lane[slice]).id]);
    }

    void findStreams()
    {
        for (const LaneId lane : m_events.lanes()) {
            for (const SliceId slice : m_events.lane(lane).slices) {
                if (m_relations.roles[slice] != SliceRole::StreamWork)
                    continue;
                if (const std::optional<std::int64_t> number = ownStreamOf(slice)) {
                    m_streamsOfRank.try_emplace({m_profile.rankOf(slice), *number}, lane);
                    m_streamsOfDevice.try_emplace({m_events.lane(lane).device, *number}, lane);
                }
                break;
            }
        }
    }

    Numbered idOf(SliceId record, const NumberKey& key) const
    {
        return {m_profile.rankOf(record), m_events.number(record, key).value_or(-1)};
    }

    void findCalls(const std::vector<SliceId>& records)
    {
        for (const SliceId record : records) {
            m_calls[idOf(record, kineto::kCorrelation)];
            m_calls[idOf(record, kineto::kEventRecord)];
        }
        for (const SliceRelations::Correlation& call : m_relations.launchCalls) {
            const auto wanted = m_calls.find({m_profile.rankOf(call.slice), call.id});
            if (wanted != m_calls.end() && !wanted->second && call.id >= 0)
                wanted->second = call.slice;
        }
    }

    /// Returns the stream of this number on the record's GPU or, since an event may come from another, on its rank.
    /// CUPTI writes -1 for no stream, which some versions print as unsigned.
    std::optional<StreamName> streamNumbered(std::optional<std::int64_t> number, SliceId record) const
    {
        if (!number || *number < 0 || *number == UINT32_MAX)
            return std::nullopt;
        const DeviceId device = m_events.lane(m_events.slices.lane[record]).device;
        if (const auto own = m_streamsOfDevice.find({device, *number}); own != m_streamsOfDevice.end())
            return StreamName{own->second, *number};
        const auto other = m_streamsOfRank.find({m_profile.rankOf(record), *number});
        return StreamName{other == m_streamsOfRank.end() ? LaneId() : other->second, *number};
    }

    void read(SliceId record)
    {
        const std::string_view kind = m_events.name(record);
        const std::optional<StreamName> own = streamNumbered(ownStreamOf(record), record);
        RecordedWait wait{.call = m_calls[idOf(record, kineto::kCorrelation)],
                          .awaited = streamNumbered(m_events.number(record, kineto::kAwaitedStream), record),
                          .eventRecord = m_calls[idOf(record, kineto::kEventRecord)]};
        if (kind == "Stream Wait Event")
            wait.waiting = own;
        else if (kind == "Stream Sync")
            wait.awaited = own;
        const bool isTelling = kind == "Stream Wait Event" ? wait.waiting.has_value() : wait.awaited.has_value();
        if (wait.call && isTelling)
            m_events.builder.addRecordedWait(wait);
    }

    Events& m_events;
    const Profile& m_profile;
    const SliceRelations& m_relations;
    absl::flat_hash_map<Numbered, SliceId> m_calls;
    absl::flat_hash_map<Numbered, LaneId> m_streamsOfRank;
    absl::flat_hash_map<std::pair<DeviceId, std::int64_t>, LaneId> m_streamsOfDevice;
};

} // namespace

void addKinetoWaits(Events& events, const SliceRelations& relations)
{
    WaitReader(events, relations).readAll();
}

} // namespace opscope
