#pragma once

#include "base/progress.h"
#include "profile/profile.h"

#include <memory>

namespace opscope {

/// What a device's times mean while the profile is being built.
struct Clock {
    std::int64_t ticksPerMicro = 1;
    /// The producer's clock at tick 0.
    Wide originPicos = 0;
};

/// No duration, and no time once rebased, may pass this, so that a start plus a duration cannot overflow.
inline constexpr Ticks kLongestTicks = Ticks{1} << 61;

/// Fills a `Profile`. Readers intern through it and append to the tables of `draft()` in any order, with times on
/// their device's `Clock`. Members throw `FileError` for input past a limit.
class ProfileBuilder {
public:
    explicit ProfileBuilder(Progress& progress);
    ~ProfileBuilder();

    Profile& draft() { return m_profile; }
    Notes& notes() { return m_profile.notes; }
    Progress& progress() { return m_progress; }
    std::string_view operator[](StringId id) const { return m_profile.strings[id]; }

    /// Repairs invalid UTF-8, with a note, so every string in a profile is valid.
    StringId intern(std::string_view text);
    ListId list(const std::vector<StringId>& members);
    /// Adds `member` to a list that is a set in name order.
    void insert(ListId& set, StringId member);
    PathId path(PathId parent, StringId part);
    PathId path(PathId parent, std::string_view part) { return path(parent, intern(part)); }
    /// Splits `name` at every `/`, keeping empty parts.
    PathId splitPath(std::string_view name, PathId parent = {});
    FrameId frame(const Frame& frame);
    StackId stack(StackId parent, FrameId frame);
    StepId step(std::int64_t number);
    DeviceId addDevice(const Device& device, const Clock& clock);

    /// Puts all times on one clock, sorts, and checks that no sum can overflow. The builder is spent afterwards.
    std::shared_ptr<const Profile> finish();

private:
    struct Indexes;

    void sortSteps();
    void sortRuns();

    Progress& m_progress;
    Profile m_profile;
    Column<DeviceId, Clock> m_clocks;
    std::unique_ptr<Indexes> m_indexes;
};

} // namespace opscope
