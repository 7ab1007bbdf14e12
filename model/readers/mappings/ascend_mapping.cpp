/// Reads the traces of Huawei's Ascend NPUs, by rewording them as PyTorch's. Their host ops are in that form already.

#include "base/memo.h"
#include "readers/mappings/mappings.h"
#include "readers/pytorch/kineto_mapping.h"

#include <re2/re2.h>

#include <set>

namespace opscope {
namespace {

const TextKey kTaskType{"Task Type"};

bool isAscendHardware(std::string_view process)
{
    return process.starts_with("Ascend Hardware");
}

bool isAscendCommunication(std::string_view process)
{
    return process == "Communication" || process == "HCCL";
}

/// A task of this category only orders other work, or repeats a collective that another process lists.
constexpr std::string_view kOnlyOrders = "npu_sync";

/// Returns the category for a type of task, or an empty text if the type is unknown.
std::string_view categoryOfTask(std::string_view type)
{
    static const RE2 kComputes("AI_?(CORE|CPU|VEC)|MIX_AI|FFTS|DSA|DVPP|COMMUNICATION");
    static const RE2 kCopies("MEMCPY|DMA|MEMSET");
    static const RE2 kOrders("WAIT|RECORD|EVENT|NOTIFY|PROFIL|MODEL_|PLACE_HOLDER|LABEL|STREAM_|WRITE_VALUE");
    if (RE2::PartialMatch(type, kOrders))
        return kOnlyOrders;
    if (RE2::PartialMatch(type, kCopies))
        return "gpu_memcpy";
    return RE2::PartialMatch(type, kComputes) ? "kernel" : "";
}

class AscendRewording {
public:
    explicit AscendRewording(Events& events)
        : m_events(events), m_builder(events.builder), m_listsCollectives(events.anyProcess(isAscendCommunication))
    {
    }

    void reword()
    {
        for (const LaneId lane : m_events.lanes()) {
            const IdRange<SliceId> slices = m_events.lane(lane).slices;
            for (const SliceId slice : slices) {
                if (categoryOf(slice) == "cpu_op")
                    m_hostThreads.try_emplace(m_events.thread(lane).id, lane);
            }
            if (isAscendHardware(m_events.processName(lane)))
                m_npus.insert(m_events.thread(lane).process);
        }
        for (const LaneId lane : m_events.lanes()) {
            const std::string process = m_events.processName(lane);
            if (isAscendHardware(process))
                rewordTasks(lane);
            else if (isAscendCommunication(process))
                rewordCollectives(lane);
            else if (process == "CANN")
                rewordCalls(lane);
        }
        m_events.sort();
    }

private:
    std::string_view categoryOf(SliceId slice) const { return m_builder[m_events.category(slice)]; }
    bool isCollective(SliceId slice) const { return m_events.name(slice).starts_with("hcom"); }

    void rewordTasks(LaneId lane)
    {
        const StringId onlyOrders = m_builder.intern(kOnlyOrders);
        for (const SliceId slice : m_events.lane(lane).slices) {
            const StringId stated = m_events.textId(slice, kTaskType);
            const StringId type = stated ? stated : m_events.slices.name[slice];
            const StringId category =
                m_listsCollectives && isCollective(slice)
                    ? onlyOrders
                    : m_categoriesOfTasks.get(type, [&] { return m_builder.intern(categoryOfTask(m_builder[type])); });
            if (category)
                m_events.setCategory(slice, category);
        }
    }

    /// Moves the collectives to a stream of the NPU. The other slices of their process are their parts.
    void rewordCollectives(LaneId lane)
    {
        LaneId stream;
        for (const SliceId slice : m_events.lane(lane).slices) {
            if (!isCollective(slice) || m_npus.empty())
                continue;
            if (!stream)
                stream = m_events.addLane({*m_npus.begin(), m_events.thread(lane).id}, m_events.lane(lane).name);
            m_events.setCategory(slice, m_builder.intern("kernel"));
            m_builder.setLane(slice, stream);
        }
    }

    /// Moves the runtime's calls to the threads that make them. The profiler lists them in a process of their own.
    void rewordCalls(LaneId lane)
    {
        const auto thread = m_hostThreads.find(m_events.thread(lane).id);
        for (const SliceId slice : m_events.lane(lane).slices) {
            if (thread != m_hostThreads.end() && m_events.name(slice).starts_with("AscendCL@")) {
                m_events.setCategory(slice, m_builder.intern("npu_runtime"));
                m_builder.setLane(slice, thread->second);
            }
        }
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    bool m_listsCollectives;
    Memo<StringId, StringId> m_categoriesOfTasks;
    /// Holds the lanes that run PyTorch's ops, by the ids of their threads.
    std::map<StringId, LaneId> m_hostThreads;
    /// Holds the positions of the processes that stand for NPUs.
    std::set<std::uint32_t> m_npus;
};

} // namespace

std::unique_ptr<TraceMapping> ascendMapping(Events& events, const TraceHeader& header)
{
    if (!events.anyProcess(isAscendHardware))
        return nullptr;
    AscendRewording(events).reword();
    KinetoDialect dialect = dialectOfPyTorch();
    dialect.producer = "PyTorch on Ascend";
    dialect.flopsHint = "Flops are not counted from the shapes that Ascend's profiler records.";
    dialect.launchArrow = "torch_to_npu";
    return mappingInDialect(events, header, std::move(dialect));
}

} // namespace opscope
