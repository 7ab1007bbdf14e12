#include "readers/trace/facts.h"

#include "base/text.h"

#include <array>

namespace opscope {
namespace {

struct Spelling {
    std::string_view name;
    Key key = Key::Unused;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"correlation", Key::Correlation},
    {"correlation_id", Key::Correlation},
    {"External id", Key::ExternalId},
    {"external id", Key::ExternalId},
    {"Sequence number", Key::SequenceNumber},
    {"Fwd thread id", Key::ForwardThread},
    {"device", Key::Device},
    {"Bytes", Key::Bytes},
    {"Addr", Key::Address},
    {"addr", Key::Address},
    {"Total Allocated", Key::TotalAllocated},
    {"Total Reserved", Key::TotalReserved},
    {"Device Type", Key::DeviceType},
    {"Device Id", Key::DeviceIndex},
    {"program_id", Key::ProgramId},
    {"group_id", Key::GroupId},
    {"step_num", Key::StepNumber},
    {"_pt", Key::ProducerType},
    {"_p", Key::Producer},
    {"_ct", Key::ConsumerType},
    {"_c", Key::Consumer},
    {"device_offset_ps", Key::DeviceOffsetPs},
    {"device_duration_ps", Key::DeviceDurationPs},
    {"bytes_allocated", Key::BytesAllocated},
    {"requested_bytes", Key::RequestedBytes},
    {"allocation_bytes", Key::AllocationBytes},
    {"index_on_host", Key::IndexOnHost},
    {"output_size", Key::OutputSize},
    {"name", Key::Name},
    {"op", Key::Op},
    {"op_name", Key::OpName},
    {"parent_name", Key::ParentName},
    {"provider", Key::Provider},
    {"long_name", Key::LongName},
    {"hlo_op", Key::HloOp},
    {"hlo_module", Key::HloModule},
    {"tf_op", Key::TfOp},
    {"level 0", Key::LevelZero},
    {"annotation", Key::Annotation},
    {"step_name", Key::StepName},
    {"source_stack", Key::SourceStack},
    {"allocator_name", Key::AllocatorName},
    {"Call stack", Key::CallStack},
    {"Input Dims", Key::InputShapes},
    {"Input dims", Key::InputShapes},
    {"input_type_shape", Key::InputShapes},
    {"snapshot", Key::Snapshot},
    {"opscope.op", Key::ExportedOp},
    {"opscope.step", Key::ExportedStep},
    {"opscope.self", Key::ExportedSelf},
    {"opscope.runs", Key::ExportedRuns},
});

constexpr std::size_t kSlots = 512;

/// Every argument of every event is looked up, so the hash reads only three things.
constexpr std::size_t slotOf(std::string_view name)
{
    return (name.size() * 37 + static_cast<std::uint8_t>(name.front()) * std::size_t{11} +
            static_cast<std::uint8_t>(name.back())) %
           kSlots;
}

constexpr std::array<Spelling, kSlots> kTable = [] {
    std::array<Spelling, kSlots> table{};
    table.fill({"", Key::Unused});
    for (const Spelling& spelling : kSpellings) {
        std::size_t slot = slotOf(spelling.name);
        while (!table[slot].name.empty())
            slot = (slot + 1) % kSlots;
        table[slot] = spelling;
    }
    return table;
}();

} // namespace

Key keyNamed(std::string_view name)
{
    if (name.empty())
        return Key::Unused;
    for (std::size_t slot = slotOf(name); !kTable[slot].name.empty(); slot = (slot + 1) % kSlots) {
        if (kTable[slot].name == name)
            return kTable[slot].key;
    }
    constexpr std::string_view kInput = "input";
    return name.starts_with(kInput) && text::toInteger(name.substr(kInput.size())) ? Key::Input : Key::Unused;
}

} // namespace opscope
