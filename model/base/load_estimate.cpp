#include "base/load_estimate.h"

#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

/// The time of the passes as a share of the time of the reading, as measured on large JSON traces and XSpaces.
constexpr double kPassesOverReading = 0.5;
constexpr double kLeastSampleSeconds = 0.2;
constexpr double kMostShare = 0.99;

std::string timeLeftText(double seconds)
{
    constexpr double kMostSecondsShown = 100;
    if (seconds < 1)
        return "Almost done.";
    if (seconds < kMostSecondsShown)
        return fmt::format("About {} left.", units::counted(std::llround(seconds), "second"));
    return fmt::format("About {} left.", units::counted(std::llround(seconds / 60), "minute"));
}

} // namespace

void LoadEstimate::update(const Progress& progress, double seconds)
{
    const auto doneBytes = static_cast<double>(progress.done());
    const auto allBytes = static_cast<double>(progress.total());
    m_description = progress.phase();
    if (progress.countsBytes()) {
        // The copy of a remote file says nothing of how fast it will be read.
        if (m_phaseOfBytes != progress.phase()) {
            m_phaseOfBytes = progress.phase();
            m_readingStartSeconds.reset();
            m_readingSeconds.reset();
            m_share.reset();
        }
        m_totalBytes = progress.total();
        m_readingStartSeconds = m_readingStartSeconds.value_or(seconds);
        const double sampleSeconds = seconds - *m_readingStartSeconds;
        if (allBytes == 0) {
            m_description += ": " + units::bytes(doneBytes) + " so far";
        } else if (doneBytes >= allBytes) {
            m_description = "Linking the events";
        } else {
            m_description += fmt::format(": {} of {}", units::bytes(doneBytes), units::bytes(allBytes));
            if (doneBytes > 0 && sampleSeconds >= kLeastSampleSeconds)
                m_readingSeconds = sampleSeconds * allBytes / doneBytes;
        }
    }
    m_description += '.';
    if (!m_readingSeconds)
        return;

    const double spentSeconds = seconds - *m_readingStartSeconds;
    const double wholeSeconds = *m_readingSeconds * (1 + kPassesOverReading);
    m_share = std::clamp(spentSeconds / wholeSeconds, m_share.value_or(0), kMostShare);
    m_description += ' ' + timeLeftText(wholeSeconds - spentSeconds);
}

} // namespace opscope
