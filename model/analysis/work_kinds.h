#pragma once

#include "base/memo.h"
#include "profile/profile.h"

#include <array>

namespace opscope {

/// What a slice is doing, as far as its name and its op's type tell.
enum class WorkKind : std::uint8_t {
    Compute,
    Copy,
    Communication,
    /// The host waits for an accelerator, or for a copy.
    Blocking,
    /// The host waits for data.
    Input,
    /// A call into a driver, or a marker such as a step: no work of the model's.
    Overhead,
};

/// Classifies runs, looking at each distinct name once.
class WorkKinds {
public:
    explicit WorkKinds(const Profile& profile) : m_profile(profile) {}

    WorkKind ofRun(RunId run);
    WorkKind ofHostOp(OpId op) { return ofName(m_profile.ops[op].type, true); }

private:
    WorkKind ofName(StringId name, bool onHost);

    const Profile& m_profile;
    std::array<Memo<StringId, WorkKind>, 2> m_known;
};

} // namespace opscope
