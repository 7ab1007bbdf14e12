#include "readers/protobuf/text_message.h"
#include "readers/protobuf/wire_detection.h"
#include "readers/reading.h"
#include "readers/recorder/recorded_trace.h"
#include "readers/xspace/xspace_mapping.h"
#include "readers/xspace/xspace_reader.h"
#include "xspace.pb.h"

namespace opscope {
namespace {

Match matchBinary(std::string_view head)
{
    // A plane has its name in field 2, and no text in field 1 as the nodes of other formats have.
    if (wire::holdsText(wire::fieldAt(head, {1, 2})) && !wire::holdsText(wire::fieldAt(head, {1, 1})))
        return Match::Possible;
    // A capture that failed has no plane, and opens with an error or a warning.
    const int firstField = static_cast<unsigned char>(head[0]) >> 3;
    const bool opensWithMessage =
        firstField == pb::XSpace::kErrorsFieldNumber || firstField == pb::XSpace::kWarningsFieldNumber;
    const bool hasPlane = wire::fieldAt(head, {pb::XSpace::kPlanesFieldNumber}).number != 0;
    return opensWithMessage && !hasPlane && wire::holdsText(wire::fieldAt(head, {firstField})) ? Match::Possible
                                                                                               : Match::No;
}

void read(InputStream& stream, Reading& reading)
{
    Events events(reading.builder);
    HloModules modules(reading.builder);
    const XSpaceHeader header = readXSpace(stream, events, modules, reading.settings);
    // With a single file there is only one host, so its name need not go before the names of its devices.
    events.rank = reading.addRank(reading.hasSeveralFiles() ? header.host : "", header.host, 0);
    events.sort();
    mapWithRecorderData(events, header.recorderData, [&] { events.map(*xspaceMapping(events, std::move(modules))); });
}

} // namespace

FileFormat xspaceFormat()
{
    return {.name = "an XSpace",
            .content = Content::Trace,
            .read = read,
            .matchBinary = matchBinary,
            .textFields = {"planes"},
            .newMessage = newMessageOf<pb::XSpace>,
            .isOnePerHost = true};
}

} // namespace opscope
