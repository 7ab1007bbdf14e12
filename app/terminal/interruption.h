#pragma once

#include "base/progress.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace opscope {

/// Makes work in the terminal interruptible. While this object lives, Ctrl+C, `kill` and a closed terminal stop
/// `progress` instead of the process, so that no half-written file is left behind. If standard error is a terminal,
/// work that takes long shows its progress there.
class Interruptible {
public:
    Interruptible();
    Interruptible(const Interruptible&) = delete;
    Interruptible& operator=(const Interruptible&) = delete;
    ~Interruptible();

    /// Clears the progress line for good. Call it before writing to the terminal.
    void hideProgress();

    Progress progress;

private:
    void showProgress();

    std::mutex m_mutex;
    std::condition_variable m_hiding;
    bool m_hidden = false;
    std::thread m_display;
};

} // namespace opscope
