#include "base/input_limits.h"
#include "base/text.h"
#include "profile/digest.h"
#include "readers/file_format.h"
#include "readers/folders/file_names.h"
#include "readers/reading.h"
#include "readers/snapshot/allocator_history.h"
#include "readers/snapshot/snapshot_ops.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>

/// Reads PyTorch's memory snapshot, as `torch.cuda.memory._dump_snapshot` pickles it.
namespace opscope {
namespace {

using Action = AllocatorHistory::Event::Action;
using Value = Pickle::Value;

class SnapshotReader {
public:
    SnapshotReader(Pickle& pickle, Reading& reading)
        : m_pickle(pickle), m_builder(reading.builder),
          m_rank(reading.addRank(reading.hasSeveralFiles() ? rankInPath(reading.path()) : "", "", 0)),
          m_ops(pickle, m_builder)
    {
    }

    void read()
    {
        // Before PyTorch 2, a snapshot is just the list of segments.
        const Value root = m_pickle.root();
        const Value segments = root.kind == Value::Kind::List ? root : m_pickle.member(root, "segments");
        for (const Value segment : m_pickle.items(segments))
            readSegment(segment);
        std::int64_t index = 0;
        for (const Value events : m_pickle.items(m_pickle.member(root, "device_traces")))
            readEvents(index++, m_pickle.items(events));
        if (m_gpus.empty())
            throw FileError("it is a pickle, but holds no segments and no history of a PyTorch memory snapshot");

        describe();
        const bool isSetToExpand = isTrue(m_pickle.member(root, "allocator_settings"), "expandable_segments");
        for (auto& [number, gpu] : m_gpus) {
            gpu.history.hasFinalState = segments.kind == Value::Kind::List;
            gpu.history.isExpandable = gpu.history.isExpandable || isSetToExpand;
            replay(std::move(gpu.history), gpu.device, m_firstMicros.value_or(0), m_firstMicros.has_value(), m_builder);
        }
    }

private:
    struct OfGpu {
        DeviceId device;
        AllocatorHistory history;
    };

    OfGpu& gpuNumbered(std::int64_t number)
    {
        if (m_gpus.size() > limits::kDevices)
            throw FileError(fmt::format("it has more devices than the limit of {}", limits::kDevices));
        OfGpu& gpu = m_gpus[number];
        if (!gpu.device) {
            const StringId name =
                m_builder.intern(deviceNameOn(m_builder.profile().rankName(m_rank), fmt::format("gpu:{}", number)));
            gpu.device =
                m_builder.addDevice({.name = name, .title = name, .rank = m_rank, .role = DeviceRole::Other}, {});
        }
        return gpu;
    }

    std::optional<std::int64_t> amount(Value dictionary, std::string_view key)
    {
        const std::optional<std::int64_t> value = m_pickle.integer(dictionary, key);
        if (value && (*value < 0 || *value > AllocatorHistory::kLargest))
            throw FileError(fmt::format("the snapshot is damaged: its {} is {}", key, *value));
        return value;
    }

    Address addressIn(Value dictionary, std::string_view key, Address otherwise = 0)
    {
        const std::optional<std::int64_t> bits = m_pickle.integer(dictionary, key);
        return bits ? static_cast<Address>(*bits) : otherwise;
    }

    bool isTrue(Value dictionary, std::string_view key) { return m_pickle.integer(dictionary, key).value_or(0) != 0; }

    /// Says whether the id of a pool, which is a pair of numbers, is that of a private one.
    bool isPrivatePool(Value id)
    {
        return std::ranges::any_of(m_pickle.items(id), [](Value part) { return part.number != 0; });
    }

    void readSegment(Value segment)
    {
        const std::optional<std::int64_t> totalBytes = amount(segment, "total_size");
        if (!totalBytes)
            return;
        OfGpu& gpu = gpuNumbered(m_pickle.integer(segment, "device").value_or(0));
        Address address = addressIn(segment, "address");
        gpu.history.segments.push_back({address, *totalBytes, isTrue(segment, "is_expandable"),
                                        isPrivatePool(m_pickle.member(segment, "segment_pool_id"))});
        gpu.history.isExpandable = gpu.history.isExpandable || gpu.history.segments.back().isExpandable;
        for (const Value block : m_pickle.items(m_pickle.member(segment, "blocks"))) {
            // Older snapshots give a block no address, and keep its frames and its real size in a history of its own.
            address = addressIn(block, "address", address);
            const std::int64_t bytes = amount(block, "size").value_or(0);
            const std::string_view state = m_pickle.text(m_pickle.member(block, "state"));
            if (state == "active_pending_free" || state == "active_awaiting_free") {
                gpu.history.pendingBlocks.push_back({address, bytes});
            } else if (state == "active_allocated") {
                const std::span<const Value> history = m_pickle.items(m_pickle.member(block, "history"));
                const Value origin = history.empty() ? block : history.front();
                const Value frames = m_pickle.member(origin, "frames");
                const std::int64_t asked =
                    amount(origin, history.empty() ? "requested_size" : "real_size").value_or(bytes);
                gpu.history.blocks.push_back(
                    {address, asked, m_pickle.items(frames).empty() ? OpId() : m_ops.opOf(frames, gpu.device)});
            }
            address = ReservedRange{address, bytes}.end();
        }
    }

    void readEvents(std::int64_t number, std::span<const Value> events)
    {
        static const std::map<std::string_view, Action> kActions{{"alloc", Action::Allocate},
                                                                 {"free_requested", Action::Free},
                                                                 {"free_completed", Action::CompleteFree},
                                                                 {"free", Action::Free},
                                                                 {"segment_alloc", Action::Reserve},
                                                                 {"segment_map", Action::Reserve},
                                                                 {"segment_free", Action::Release},
                                                                 {"segment_unmap", Action::Release},
                                                                 {"oom", Action::Fail}};
        for (const Value stored : events) {
            m_builder.progress().check();
            const auto action = kActions.find(m_pickle.text(m_pickle.member(stored, "action")));
            if (action == kActions.end())
                continue;
            OfGpu& gpu = gpuNumbered(number);
            AllocatorHistory::Event event{{addressIn(stored, "addr"), amount(stored, "size").value_or(0)},
                                          action->second,
                                          amount(stored, "time_us")};
            if (event.action == Action::Allocate || event.action == Action::Fail)
                event.op = m_ops.opOf(m_pickle.member(stored, "frames"), gpu.device);
            if (event.action == Action::Reserve || event.action == Action::Release) {
                event.isExpandable = action->first.ends_with("map");
                event.isPrivate = isPrivatePool(m_pickle.member(stored, "pool_id"));
                gpu.history.isExpandable = gpu.history.isExpandable || event.isExpandable;
            }
            if (event.action == Action::Fail)
                event.deviceFreeBytes = amount(stored, "device_free");
            if (event.micros == 0)
                event.micros.reset();
            if (event.micros)
                m_firstMicros = std::min(m_firstMicros.value_or(*event.micros), *event.micros);
            gpu.history.events.push_back(event);
        }
    }

    void describe()
    {
        Provenance& provenance = m_builder.provenance();
        provenance.producer = "PyTorch (memory snapshot)";
        provenance.stacksHint = "A snapshot has stacks only if torch.cuda.memory._record_memory_history() was called "
                                "before the allocations.";
        provenance.lacksTimes = !m_firstMicros && (provenance.lacksTimes || m_rank.index == 0);
        if (std::ranges::all_of(m_gpus, [](const auto& entry) { return entry.second.history.events.empty(); }))
            m_builder.notes().add(
                "the snapshot has no history, so only its final state is known and the peak may have been higher");
        else if (!m_firstMicros)
            m_builder.notes().add("the snapshot has no times, so its events are put in order, one microsecond apart");
    }

    Pickle& m_pickle;
    ProfileBuilder& m_builder;
    RankId m_rank;
    SnapshotOps m_ops;
    std::map<std::int64_t, OfGpu> m_gpus;
    std::optional<Ticks> m_firstMicros;
};

void read(InputStream& stream, Reading& reading)
{
    // Only a protocol 0 pickle that opens with a container is refused here. One that opens with the name of a class
    // goes on to the parser, which refuses it by that name.
    if (stream.peek(1) == "(")
        throw FileError("it is a pickle of protocol 0, which PyTorch does not write for a snapshot; pickle it again "
                        "with the default");
    Pickle pickle(stream.peek(limits::kUnpackedBytes), reading.builder.progress());
    SnapshotReader(pickle, reading).read();
}

bool isPickleAsText(std::string_view head, Effort effort)
{
    static const RE2 kOpening(R"(^(\([dl]p\d\n|c[\w.]+\n\w+\n(p\d\n|\()))");
    return effort == Effort::Named && RE2::PartialMatch(head, kOpening);
}

bool hasSnapshotKeys(std::string_view head)
{
    return text::contains(head, "total_size") || text::contains(head, "device_traces");
}

/// Matches any binary pickle, so that one which is not a snapshot is refused with a message that says so.
Match matchBinary(std::string_view head)
{
    const bool isPickle = head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
    return isPickle ? Match::Likely : Match::No;
}

} // namespace

FileFormat snapshotFormat()
{
    return {.name = "a memory snapshot",
            .content = Content::Snapshot,
            .read = read,
            .matchBinary = matchBinary,
            .matchOtherText = isPickleAsText,
            .isWorthOpening = [](InputStream& stream) { return hasSnapshotKeys(stream.peek(limits::kMegabyte)); }};
}

} // namespace opscope
