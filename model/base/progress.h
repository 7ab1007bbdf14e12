#pragma once

#include "base/errors.h"

#include <atomic>
#include <cstdint>

namespace opscope {

/// Lets long work report how far it is, and lets whoever waits for it stop it. Any thread may call any member.
class Progress {
public:
    /// In this phase ssh may be asking for a password, so nothing else may draw on the terminal.
    static constexpr const char* kConnecting = "Connecting";

    Progress() = default;
    /// Makes the progress of one parallel part of some work. It has its own phases, and stops when `whole` does.
    explicit Progress(const Progress* whole) : m_whole(whole) {}

    void stop() { m_stopped = true; }
    bool stopped() const
    {
        return m_stopped.load(std::memory_order_relaxed) || (m_whole != nullptr && m_whole->m_stopped);
    }
    /// Throws `Cancelled` once `stop` has been called.
    void check() const
    {
        if (stopped())
            throw Cancelled();
    }

    /// Starts a phase of `total` units; 0 means that its size is unknown. `phase` must be a literal.
    void begin(const char* phase, std::int64_t total)
    {
        m_done = 0;
        m_total = total;
        m_countsBytes = false;
        m_phase = phase;
        check();
    }
    /// Starts a phase that goes through the input's files. Its units are the files' bytes as they are stored.
    void beginBytes(const char* phase, std::int64_t totalBytes)
    {
        begin(phase, totalBytes);
        m_countsBytes = true;
    }
    void advance(std::int64_t units)
    {
        m_done.fetch_add(units, std::memory_order_relaxed);
        check();
    }

    const char* phase() const { return m_phase; }
    bool countsBytes() const { return m_countsBytes; }
    /// Returns how many of the phase's units are done.
    std::int64_t done() const { return m_done; }
    std::int64_t total() const { return m_total; }
    /// Returns how much of the phase is done, from 0 to 100, or -1 if that is unknown.
    int percent() const
    {
        const std::int64_t total = m_total;
        const std::int64_t done = m_done;
        if (total <= 0)
            return -1;
        return done >= total ? 100 : static_cast<int>(100.0 * static_cast<double>(done) / static_cast<double>(total));
    }

private:
    const Progress* m_whole = nullptr;
    std::atomic<bool> m_stopped = false;
    std::atomic<bool> m_countsBytes = false;
    std::atomic<std::int64_t> m_done = 0;
    std::atomic<std::int64_t> m_total = 0;
    std::atomic<const char*> m_phase = "Starting";
};

} // namespace opscope
