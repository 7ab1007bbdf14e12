#include "readers/tfprof/device_names.h"

#include "base/text.h"
#include "base/unicode.h"

#include <re2/re2.h>

#include <algorithm>

namespace opscope {

DeviceName::DeviceName(std::string_view written) : text(text::lowered(unicode::repairedUtf8(written)))
{
    static const RE2 kHost(R"(/(device:)?(xla_)?[cgt]pu:\d+$)");
    static const RE2 kNumberedStream(R"(stream[:#]\d)");
    static const RE2 kTask(R"(^(.*/task:\d+))");
    static const RE2 kAccelerator(R"((?:^|/|device:)(?:xla_)?([gt]pu:\d+))");

    if (text::contains(text, "stream:all"))
        kind = Class::AllStreams;
    else if (RE2::PartialMatch(text, kHost))
        kind = Class::Host;
    else if (RE2::PartialMatch(text, kNumberedStream) && !text::contains(text, "memcpy"))
        kind = Class::NumberedStream;
    RE2::PartialMatch(text, kTask, &task);
    RE2::PartialMatch(text, kAccelerator, &accelerator);
}

bool DeviceName::sharesGpuWith(const DeviceName& other) const
{
    const auto agree = [](const std::string& a, const std::string& b) { return a.empty() || b.empty() || a == b; };
    const auto withoutReplica = [](const std::string& full) {
        return std::string(text::before(text::before(full, "/task:"), "/replica:")).append(text::after(full, "/task:"));
    };
    return agree(accelerator, other.accelerator) && agree(withoutReplica(task), withoutReplica(other.task));
}

bool DeviceName::isRepeatedIn(const std::vector<DeviceName>& devices) const
{
    return kind == Class::NumberedStream && std::any_of(devices.begin(), devices.end(), [&](const DeviceName& other) {
               return other.kind == Class::AllStreams && sharesGpuWith(other);
           });
}

} // namespace opscope
