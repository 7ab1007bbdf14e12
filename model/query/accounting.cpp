#include "query/accounting.h"

#include "base/memo.h"
#include "profile/digest.h"

#include <re2/re2.h>

#include <algorithm>

namespace opscope {

Accounting::Accounting(const Profile& profile, const Regexes& patterns) : m_regexes(patterns)
{
    if (passesAll())
        return;
    Memo<StringId, bool> types;
    Memo<StringId, bool> devices;
    const auto typeMatches = [&](StringId id) {
        return id && types.get(id, [&] { return matches(profile.strings[id]); });
    };
    const auto deviceMatches = [&](StringId id) {
        return id && devices.get(id, [&] { return matchesDevice(profile.strings[id]); });
    };
    for (const Op& op : profile.ops) {
        const bool counted = typeMatches(op.type) || std::ranges::any_of(profile.list(op.extraTypes), typeMatches) ||
                             std::ranges::any_of(profile.list(op.devices), deviceMatches);
        m_counted.push_back(counted ? 1 : 0);
    }
}

bool Accounting::matchesDevice(std::string_view device) const
{
    // TensorFlow writes the kind of a device in capitals, as in `/job:worker/device:GPU:0`.
    static const RE2 kKind(R"(((?:xla_)?[cgt]pu)(?::|$))");
    std::string upper(device);
    re2::StringPiece rest(device);
    re2::StringPiece kind;
    while (RE2::FindAndConsume(&rest, kKind, &kind)) {
        const auto first = static_cast<std::size_t>(kind.data() - device.data());
        for (std::size_t at = first; at < first + kind.size(); ++at)
            upper[at] = static_cast<char>(std::toupper(static_cast<unsigned char>(upper[at])));
    }
    return matches(device) || matches(upper);
}

Regexes devicesOfRank(const Profile& profile, RankId rank)
{
    return {regexForPrefix(deviceNameOn(profile.rankName(rank), ""))};
}

} // namespace opscope
