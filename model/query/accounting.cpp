#include "query/accounting.h"

#include <re2/re2.h>

namespace opscope {

Accounting::Accounting(const Profile& profile, const Regexes& patterns) : m_regexes(patterns)
{
    if (passesAll())
        return;
    enum class Verdict : std::uint8_t { Untested, Yes, No };
    Column<StringId, Verdict> types(profile.strings.size());
    Column<StringId, Verdict> devices(profile.strings.size());
    const auto test = [&](StringId id, bool isDevice) {
        if (!id)
            return false;
        Verdict& verdict = isDevice ? devices[id] : types[id];
        if (verdict == Verdict::Untested)
            verdict = (isDevice ? matchesDevice(profile.strings[id]) : matches(profile.strings[id])) ? Verdict::Yes
                                                                                                     : Verdict::No;
        return verdict == Verdict::Yes;
    };
    for (const Op& op : profile.ops) {
        bool counted = test(op.type, false);
        for (const StringId type : profile.list(op.extraTypes))
            counted = counted || test(type, false);
        for (const StringId device : profile.list(op.devices))
            counted = counted || test(device, true);
        m_counted.push_back(counted ? 1 : 0);
    }
}

bool Accounting::matchesDevice(std::string_view device) const
{
    static const RE2 kKind(R"((?:xla_)?[cgt]pu(?::|$))");
    std::string upper(device);
    re2::StringPiece found;
    for (std::size_t at = 0; kKind.Match(device, at, device.size(), RE2::UNANCHORED, &found, 1);) {
        for (at = static_cast<std::size_t>(found.data() - device.data()); device.data() + at < found.end(); ++at)
            upper[at] = static_cast<char>(std::toupper(static_cast<unsigned char>(upper[at])));
    }
    return matches(device) || matches(upper);
}

} // namespace opscope
