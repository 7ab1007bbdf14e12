#include "readers/digests/reduced_job.h"

#include "base/text.h"
#include "readers/file_format.h"

#include <fmt/format.h>

namespace opscope {
namespace {

void addDevices(const RankDigest& digest, RankId rank, ProfileBuilder& builder)
{
    // Even a rank without kernels has a device, which brings the unit of its clock.
    std::set<std::string_view> names{digest.participants.empty() ? std::string_view("cpu")
                                                                 : digest.participants.front().device};
    for (const KernelDigest& kernel : digest.kernels)
        names.insert(kernel.device);
    for (const std::string_view name : names) {
        const StringId whole = builder.intern(deviceNameOn(builder.profile().rankName(rank), name));
        builder.addDevice({.name = whole, .title = whole, .rank = rank, .role = DeviceRole::Other},
                          {digest.ticksPerMicro});
    }
}

} // namespace

void addReducedRank(RankDigest digest, Reading& reading)
{
    ProfileBuilder& builder = reading.builder;
    const std::string fileName(text::baseName(digest.file));
    builder.notes().setFile(fileName);
    const auto isSame = [&](const auto& other) {
        // A later run may have written its trace to the same path.
        return other->name == digest.name && other->file == digest.file &&
               mayBeOneJob({.startSeconds = other->startSeconds}, {.startSeconds = digest.startSeconds});
    };
    if (std::ranges::any_of(builder.profile().digests, isSame))
        return builder.notes().add(fmt::format("{} is in two digests, and counts once", digest.name));

    for (const Note& note : digest.notes) {
        builder.notes().setFile(note.file.empty() ? fileName : note.file);
        builder.notes().add(note.what, note.firstOffset, note.count);
    }
    Provenance& provenance = builder.provenance();
    provenance.producer = "A job, reduced by opscope";
    provenance.isMeantAsWholeJob = provenance.isMeantAsWholeJob || builder.profile().isReduced();
    const RankId rank = reading.addRankOf(digest.file, digest.name, digest.host, digest.worldSize);
    forEachStepNumber(digest, [&](std::int64_t number) { builder.step(number); });
    addDevices(digest, rank, builder);
    builder.addDigest(std::make_shared<const RankDigest>(std::move(digest)));
}

} // namespace opscope
