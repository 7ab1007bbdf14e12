#pragma once

#include "base/progress.h"

#include <optional>
#include <string>

namespace opscope {

/// Follows one load, and estimates how much of it is left. The files' bytes tell how far the reading is. The passes
/// that follow it are taken to last a fixed share of the time that the reading took.
class LoadEstimate {
public:
    /// Updates the estimate. Call it several times a second, with the seconds since the load began.
    void update(const Progress& progress, double seconds);

    /// Returns the size of the files as they are stored. It is 0 until the size is known, and for a pipe.
    std::int64_t totalBytes() const { return m_totalBytes; }
    /// Returns the share of the whole load that is done, from 0 to below 1. It never goes back, and is none while
    /// nothing is known.
    std::optional<double> share() const { return m_share; }
    /// Returns a text for the user, such as "Reading: 1.20GB of 5.00GB. About 12 seconds left."
    const std::string& description() const { return m_description; }

private:
    std::optional<double> m_readingStartSeconds;
    /// The time that all of the reading takes at its speed so far. It is none until that speed is known.
    std::optional<double> m_readingSeconds;
    std::int64_t m_totalBytes = 0;
    std::optional<double> m_share;
    std::string m_description;
    std::string m_phaseOfBytes;
};

} // namespace opscope
