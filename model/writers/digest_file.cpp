#include "base/checksum.h"
#include "digest.pb.h"
#include "profile/digest.h"
#include "profile/export_format.h"
#include "writers/writers.h"

namespace opscope {
namespace {

void store(const ParticipantDigest& participant, pb::RankDigest::Participant& out)
{
    out.set_device(participant.device);
    for (const CollectiveShape& shape : participant.shapes) {
        pb::RankDigest::Shape& stored = *out.add_shapes();
        stored.set_kind(static_cast<std::uint32_t>(shape.kind));
        stored.set_group(shape.group);
        stored.set_members(shape.members);
        stored.set_element_type(shape.elementType);
        stored.set_group_size(shape.groupSize);
        if (shape.bytes)
            stored.set_bytes(*shape.bytes);
    }
    for (const CollectiveCall& call : participant.calls) {
        pb::RankDigest::Call& stored = *out.add_calls();
        stored.set_shape(call.shape);
        if (call.sequence)
            stored.set_sequence(*call.sequence);
        if (call.step)
            stored.set_step(*call.step);
        stored.set_start_nanos(call.startNanos);
        stored.set_nanos(call.nanos);
        stored.set_exposed_nanos(call.exposedNanos);
        if (call.destination)
            stored.set_destination(*call.destination);
        if (call.source)
            stored.set_source(*call.source);
    }
}

void store(const KernelDigest& kernel, pb::RankDigest::Kernel& out)
{
    out.set_name(kernel.name);
    out.set_short_name(kernel.shortName);
    out.set_kernel_class(kernel.kernelClass);
    out.set_device(kernel.device);
    out.set_grid(kernel.grid);
    out.set_block(kernel.block);
    if (kernel.registers)
        out.set_registers(*kernel.registers);
    if (kernel.sharedMemoryBytes)
        out.set_shared_memory_bytes(*kernel.sharedMemoryBytes);
    if (kernel.occupancy)
        out.set_occupancy(*kernel.occupancy);
    for (const KernelStep& step : kernel.steps) {
        pb::RankDigest::KernelStep& stored = *out.add_steps();
        if (step.step)
            stored.set_step(*step.step);
        stored.mutable_lengths()->Assign(step.lengths.begin(), step.lengths.end());
        stored.mutable_ops()->Assign(step.ops.begin(), step.ops.end());
        stored.set_delay_micros(step.delayMicros);
        stored.set_delay_count(step.delayCount);
        stored.set_flops(step.flops);
        if (step.copiedBytes)
            stored.set_copied_bytes(*step.copiedBytes);
    }
}

void store(const RankDigest& digest, pb::RankDigest& out)
{
    out.set_name(digest.name);
    out.set_host(digest.host);
    out.set_file(digest.file);
    out.set_world_size(digest.worldSize);
    out.set_ticks_per_micro(digest.ticksPerMicro);
    out.set_has_marked_steps(digest.hasMarkedSteps);
    out.set_has_copied_bytes(digest.hasCopiedBytes);
    if (digest.startSeconds)
        out.set_start_seconds(*digest.startSeconds);
    for (const Note& note : digest.notes) {
        pb::RankDigest::Note& stored = *out.add_notes();
        stored.set_file(note.file);
        stored.set_what(note.what);
        stored.set_count(note.count);
        stored.set_first_offset(note.firstOffset);
    }
    for (const StepSums& step : digest.steps) {
        pb::RankDigest::Step& stored = *out.add_steps();
        if (step.step)
            stored.set_step(*step.step);
        stored.set_wall_micros(step.wallMicros);
        stored.set_compute_micros(step.computeMicros);
        stored.set_communication_micros(step.communicationMicros);
    }
    for (const ParticipantDigest& participant : digest.participants)
        store(participant, *out.add_participants());
    for (const KernelDigest& kernel : digest.kernels)
        store(kernel, *out.add_kernels());
}

} // namespace

void writeDigests(const Profile& profile, Sink& sink)
{
    // Protobuf messages that follow each other read as one. So each rank is written on its own, and only one at a time
    // is held twice in memory.
    sink.text += kDigestOpening;
    pb::JobDigest piece;
    const auto append = [&] {
        if (!piece.AppendToString(&sink.text))
            throw FileError("a rank's digest passes protobuf's limit of 2 GB");
    };
    piece.set_version(kDigestVersion);
    std::uint32_t checksum = 0;
    for (const auto& digest : profile.digests) {
        pb::RankDigest& rank = *piece.add_ranks();
        store(*digest, rank);
        append();
        checksum = extendChecksum(checksum, std::string_view(sink.text).substr(sink.text.size() - rank.ByteSizeLong()));
        piece.Clear();
        sink.drain();
    }
    // The count comes after the checksum, so that a file which has lost its checksum is seen to be cut short.
    piece.set_checksum(checksum);
    append();
    piece.Clear();
    piece.set_rank_count(std::ssize(profile.digests));
    append();
}

} // namespace opscope
