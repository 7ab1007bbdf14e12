#pragma once

#include "base/progress.h"

#include <optional>
#include <string>

namespace opscope {

/// Follows one load, and estimates how much of it is left. The files' bytes tell how far the reading is. The passes
/// that follow it are taken to last a fixed share of the time that the reading took.
class LoadEstimate {
public:
    /// Call it several times a second, with the seconds since the load began.
    void update(const Progress& progress, double seconds);

    /// Of the files as they are stored; 0 until it is known, and for a pipe.
    std::int64_t totalBytes() const { return m_totalBytes; }
    /// Of the whole load, from 0 to below 1. It never goes back, and is none while nothing is known.
    std::optional<double> share() const { return m_share; }
    /// Such as "Reading: 1.20GB of 5.00GB. About 12 seconds left."
    const std::string& description() const { return m_description; }

private:
    std::optional<double> m_readingStartSeconds;
    /// How long all of the reading takes, by its speed so far.
    std::optional<double> m_readingSeconds;
    std::int64_t m_totalBytes = 0;
    std::optional<double> m_share;
    std::string m_description;
};

} // namespace opscope
