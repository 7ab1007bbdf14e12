#include "base/checksum.h"
#include "base/text.h"
#include "base/unicode.h"
#include "digest.pb.h"
#include "profile/export_format.h"
#include "readers/digests/reduced_job.h"
#include "readers/file_format.h"
#include "readers/folders/file_names.h"
#include "readers/protobuf/wire_stream.h"

#include "base/remote_path.h"

#include <fmt/format.h>

/// Reads what `opscope reduce` wrote. Nothing in it is trusted: every number that is used as a position or added up is
/// checked here.
namespace opscope {
namespace {

template <class Number>
Number within(Number value, Number least, Number most)
{
    if (!(value >= least && value <= most))
        throw FileError("the digest is damaged: one of its numbers is out of range");
    return value;
}

std::int64_t amount(std::int64_t value)
{
    return within<std::int64_t>(value, 0, kFarthestNanos);
}

double amount(double value)
{
    return within(value, 0.0, static_cast<double>(std::numeric_limits<std::int64_t>::max()));
}

template <class Number>
std::optional<Number> ifGiven(bool isGiven, Number value)
{
    return isGiven ? std::optional(value) : std::nullopt;
}

std::string textOf(const std::string& bytes)
{
    return unicode::repairedUtf8(bytes);
}

ParticipantDigest participantOf(const pb::RankDigest::Participant& stored)
{
    ParticipantDigest participant{textOf(stored.device())};
    for (const auto& shape : stored.shapes()) {
        participant.shapes.push_back(
            {static_cast<CollectiveKind>(within<std::size_t>(shape.kind(), 0, kCollectiveKindNames.size() - 1)),
             textOf(shape.group()), textOf(shape.members()), textOf(shape.element_type()),
             std::max<std::int64_t>(shape.group_size(), 0), ifGiven(shape.has_bytes(), amount(shape.bytes()))});
    }
    for (const auto& call : stored.calls()) {
        within<std::int64_t>(call.shape(), 0, std::ssize(participant.shapes) - 1);
        participant.calls.push_back({.shape = call.shape(),
                                     .sequence = ifGiven(call.has_sequence(), call.sequence()),
                                     .step = ifGiven(call.has_step(), call.step()),
                                     .startNanos = within(call.start_nanos(), -kFarthestNanos, kFarthestNanos),
                                     .nanos = amount(call.nanos()),
                                     .exposedNanos = amount(call.exposed_nanos()),
                                     .destination = ifGiven(call.has_destination(), call.destination()),
                                     .source = ifGiven(call.has_source(), call.source())});
    }
    return participant;
}

KernelDigest kernelOf(const pb::RankDigest::Kernel& stored)
{
    KernelDigest kernel{textOf(stored.name()),
                        textOf(stored.short_name()),
                        textOf(stored.kernel_class()),
                        textOf(stored.device()),
                        textOf(stored.grid()),
                        textOf(stored.block()),
                        ifGiven(stored.has_registers(), amount(stored.registers())),
                        ifGiven(stored.has_shared_memory_bytes(), amount(stored.shared_memory_bytes())),
                        ifGiven(stored.has_occupancy(), amount(stored.occupancy()))};
    for (const auto& step : stored.steps()) {
        for (const std::int64_t length : step.lengths())
            amount(length);
        amount(std::abs(step.delay_micros()));
        kernel.steps.push_back(
            {ifGiven(step.has_step(), step.step()),
             {step.lengths().begin(), step.lengths().end()},
             {step.ops().begin(), step.ops().end()},
             step.delay_micros(),
             amount(step.delay_count()),
             amount(step.flops()),
             ifGiven(step.has_copied_bytes(), within(step.copied_bytes(), std::numeric_limits<double>::lowest(),
                                                     std::numeric_limits<double>::max()))});
    }
    return kernel;
}

RankDigest digestOf(std::string_view bytes)
{
    pb::RankDigest stored;
    if (!stored.ParseFromArray(bytes.data(), static_cast<int>(within<std::size_t>(bytes.size(), 0, INT_MAX))))
        throw FileError("the digest is damaged: a rank cannot be read");
    const std::int64_t perMicro = stored.ticks_per_micro();
    if (perMicro != 1 && perMicro != 1000 && perMicro != units::kPicosPerMicro)
        throw FileError("the digest is damaged: its clock has an unknown unit");

    RankDigest digest{textOf(stored.name()), textOf(stored.host()),
                      // A digest may come from anyone, so it never names a host to connect to.
                      remotePathOf(stored.file()) ? "./" + stored.file() : stored.file(),
                      std::max<std::int64_t>(stored.world_size(), 0), perMicro, stored.has_marked_steps(),
                      stored.has_copied_bytes()};
    for (const auto& note : stored.notes())
        digest.notes.push_back({textOf(note.file()), textOf(note.what()),
                                within<std::int64_t>(note.count(), 0, Ticks{1} << 40), note.first_offset()});
    for (const auto& step : stored.steps()) {
        digest.steps.push_back({ifGiven(step.has_step(), step.step()), amount(step.wall_micros()),
                                amount(step.compute_micros()), amount(step.communication_micros())});
    }
    for (const auto& participant : stored.participants())
        digest.participants.push_back(participantOf(participant));
    for (const auto& kernel : stored.kernels())
        digest.kernels.push_back(kernelOf(kernel));
    // Earlier releases wrote no start, and the first collective comes close to it.
    if (stored.has_start_seconds())
        digest.startSeconds = within<double>(stored.start_seconds(), -kFarthestNanos, kFarthestNanos);
    else if (!digest.participants.empty() && !digest.participants.front().calls.empty())
        digest.startSeconds = static_cast<double>(digest.participants.front().calls.front().startNanos) / 1e9;
    return digest;
}

/// Names the rank of a trace that was reduced by itself after its folder, such as `rank3/`, unless the trace named it.
/// That takes the other ranks' files where traces are read together.
void nameAfterFolder(RankDigest& digest)
{
    const std::string fileName(text::baseName(digest.file));
    const std::string rank = rankInPath(digest.file);
    if (digest.name == text::before(fileName, ".") && rank != rankInPath(fileName))
        digest.name = rank;
}

std::vector<RankDigest> ranksIn(InputStream& stream, Notes& notes)
{
    stream.skip(stream.peek(kDigestOpening.size()).size());
    std::vector<RankDigest> digests;
    std::uint64_t version = 0;
    std::uint64_t statedCount = 0;
    std::uint32_t checksum = 0;
    wire::streamFields(stream, notes, [&](const wire::Field& field) {
        if (field.number == pb::JobDigest::kVersionFieldNumber) {
            version = field.value;
        } else if (version != kDigestVersion) {
            throw FileError(fmt::format("it is a digest of version {}, and this opscope reads version {}", version,
                                        kDigestVersion));
        } else if (field.number == pb::JobDigest::kRankCountFieldNumber) {
            statedCount = field.value;
        } else if (field.number == pb::JobDigest::kRanksFieldNumber) {
            checksum = extendChecksum(checksum, field.bytes);
            digests.push_back(digestOf(field.bytes));
        } else if (field.number == pb::JobDigest::kChecksumFieldNumber && !field.cut && field.value != checksum) {
            throw FileError("the digest is damaged: its checksum is wrong; reduce the traces again");
        }
    });
    // Half of a rank would give wrong figures, and a digest can be made again.
    if (digests.empty() || digests.size() != statedCount)
        throw FileError("the digest is cut short; reduce the traces again");
    if (digests.size() == 1)
        nameAfterFolder(digests.front());
    return digests;
}

void read(InputStream& stream, Reading& reading)
{
    for (RankDigest& digest : ranksIn(stream, reading.builder.notes()))
        addReducedRank(std::move(digest), reading);
}

JobClaim jobClaimOfDigest(InputStream& stream, SearchDepth)
{
    JobClaim claim;
    try {
        Notes unused;
        for (const RankDigest& digest : ranksIn(stream, unused)) {
            claim.worldSize = std::max(claim.worldSize, digest.worldSize);
            claim.startSeconds = claim.startSeconds ? claim.startSeconds : digest.startSeconds;
            if (numberOfRank(digest.name))
                claim.tracesOfRanks[digest.name] = digest.file;
        }
    } catch (const FileError&) {
        // A digest that claims nothing joins any job, and reading it then reports the damage.
        return {};
    }
    return claim;
}

} // namespace

FileFormat digestFormat()
{
    return {.name = "a digest",
            .content = Content::Digest,
            .read = read,
            .matchBinary =
                [](std::string_view head) { return head.starts_with(kDigestOpening) ? Match::Certain : Match::No; },
            .jobClaim = jobClaimOfDigest};
}

} // namespace opscope
