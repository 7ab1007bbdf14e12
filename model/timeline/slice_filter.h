#pragma once

#include "base/memo.h"
#include "query/rows/report.h"

namespace opscope {

/// Decides which slices a report lets onto the timeline: the slices of the ops in its rows, in its step. A slice that
/// has no op is judged by its own name, length and device.
class SliceFilter {
public:
    /// Says which Python frames are shown. `Own` leaves out those of libraries.
    enum class Frames : std::uint8_t { None, Own, All };

    struct Settings {
        Frames frames = Frames::All;
        /// When this is set, devices that repeat another are shown, such as the numbered streams that
        /// repeat `stream:all`.
        bool redundantDevices = false;
        /// This frame is shown with the user's own, even if it is a library's.
        FrameId selectedFrame;
        /// A brief timeline has little height. It leaves out the counters, and the frames that only wrap whole steps.
        bool isBrief = false;

        bool operator==(const Settings&) const = default;
    };

    SliceFilter(const Report& report, Settings settings);

    /// Says whether the slice belongs with the chosen steps, whatever the other filters say.
    bool isInPeriod(SliceId slice) const;
    bool shows(SliceId slice);
    bool shows(DeviceId device) const { return m_settings.redundantDevices || !m_profile.devices[device].redundant; }
    bool shows(const Counter& counter) const { return !m_settings.isBrief && m_accountedDevices[counter.device] != 0; }
    bool showsInstants(DeviceId device) const { return m_accountedDevices[device] != 0; }
    /// Says whether the frames that long gaps wait for are shown whoever wrote them, which no filter on names allows.
    bool showsCulprits() const
    {
        return m_settings.frames == Frames::Own && m_startNames.passesAll() && m_show.passesAll() && m_hide.empty() &&
               m_shortestPicos == 0;
    }
    bool shows(OpId op) const { return m_shownOps[op] != 0; }
    const Period& period() const { return m_period; }
    /// `start` and `end` return the extent of the step, or the bounds of the whole recording if no one step is chosen.
    Ticks start() const { return m_start; }
    Ticks end() const { return m_end; }

private:
    bool showsFrame(FrameId frame) const;
    bool onlyWrapsSteps(SliceId frame) const;
    bool showsOther(SliceId slice);

    const Profile& m_profile;
    Settings m_settings;
    Period m_period;
    Ticks m_start = 0;
    Ticks m_end = 0;
    /// Without steps, the whole recording counts as one.
    Ticks m_typicalStepTicks;
    Ticks m_longestStepTicks;
    Wide m_shortestPicos;
    RegexList m_startNames;
    RegexList m_show;
    RegexList m_hide;
    Column<OpId, std::uint8_t> m_shownOps;
    /// For a view whose rows are slices, this takes the place of `m_shownOps`. It is none for other views.
    std::optional<Column<SliceId, bool>> m_shownSlices;
    Column<DeviceId, std::uint8_t> m_accountedDevices;
    Memo<StringId, bool> m_nameVerdicts;
};

} // namespace opscope
