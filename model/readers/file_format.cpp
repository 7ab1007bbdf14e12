#include "readers/file_format.h"

#include "profile/digest.h"

#include <cmath>

namespace opscope {

// The registry of formats. Each line names the function, in the format's own file, that describes it.
// clang-format off
#define OPSCOPE_FOR_EACH_FORMAT(DO) \
    DO(checkpointFormat)            \
    DO(chromeTraceFormat)           \
    DO(digestFormat)                \
    DO(eventFileFormat)             \
    DO(graphDefFormat)              \
    DO(metaGraphFormat)             \
    DO(nsightFormat)                \
    DO(opLogFormat)                 \
    DO(profileProtoFormat)          \
    DO(rocpdFormat)                 \
    DO(runMetadataFormat)           \
    DO(savedModelFormat)            \
    DO(snapshotFormat)              \
    DO(stepStatsFormat)             \
    DO(xspaceFormat)
// clang-format on

#define OPSCOPE_DECLARE(describe) FileFormat describe();
#define OPSCOPE_CALL(describe) describe(),

OPSCOPE_FOR_EACH_FORMAT(OPSCOPE_DECLARE)

std::span<const FileFormat> fileFormats()
{
    static const std::vector<FileFormat> kFormats{OPSCOPE_FOR_EACH_FORMAT(OPSCOPE_CALL)};
    return kFormats;
}

bool mayBeOneJob(const JobClaim& a, const JobClaim& b)
{
    const bool sizesDiffer = a.worldSize != 0 && b.worldSize != 0 && a.worldSize != b.worldSize;
    const bool timesDiffer =
        a.startSeconds && b.startSeconds && std::abs(*a.startSeconds - *b.startSeconds) > kLongestJobSpreadSeconds;
    const auto endsBefore = [](const JobClaim& first, const JobClaim& second) {
        return first.endSeconds && second.endSeconds && *first.endSeconds < second.startSeconds;
    };
    return !sizesDiffer && !timesDiffer && !endsBefore(a, b) && !endsBefore(b, a);
}

bool isGraph(Content content)
{
    return content == Content::Graph || content == Content::CheckpointGraph || content == Content::SavedModel;
}

bool isPart(Content content)
{
    return isGraph(content) || content == Content::EventFile || content == Content::RunMetadata ||
           content == Content::OpLog || content == Content::Variables;
}

} // namespace opscope
