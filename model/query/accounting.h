#pragma once

#include "base/regex_list.h"
#include "profile/profile.h"

namespace opscope {

/// Decides which ops the account-type regexes let into the sums. Each distinct string is tested once.
class Accounting {
public:
    Accounting(const Profile& profile, const Regexes& patterns);

    bool passesAll() const { return m_regexes.passesAll(); }
    bool matches(std::string_view type) const { return m_regexes.matches(type); }
    bool counts(OpId op) const { return passesAll() || m_counted[op] != 0; }
    /// Says whether the regexes match a device. Names of devices are kept in lower case, so TensorFlow's spelling, as
    /// in `GPU:0`, is tried too.
    bool matchesDevice(std::string_view device) const;

private:
    RegexList m_regexes;
    Column<OpId, std::uint8_t> m_counted;
};

/// Returns the account-type regexes that count the devices of one rank.
Regexes devicesOfRank(const Profile& profile, RankId rank);

} // namespace opscope
