#include "terminal/interruption.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace opscope {
namespace {

std::atomic<Progress*> interruptible = nullptr;

void handleStops(void (*handler)(int))
{
    // Without SA_RESTART a blocked read or write returns, and a second signal ends the process at once.
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    // Under nohup the work is meant to go on when the terminal closes.
    if (struct sigaction current{}; sigaction(SIGHUP, nullptr, &current) == 0 && current.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, nullptr);
}

} // namespace

Interruptible::Interruptible()
{
    interruptible = &progress;
    handleStops([](int) {
        if (Progress* current = interruptible)
            current->stop();
    });
    if (isatty(STDERR_FILENO) != 0)
        m_display = std::thread([this] { showProgress(); });
}

Interruptible::~Interruptible()
{
    hideProgress();
    handleStops(SIG_DFL);
    interruptible = nullptr;
}

void Interruptible::hideProgress()
{
    {
        const std::lock_guard lock(m_mutex);
        m_hidden = true;
    }
    m_hiding.notify_all();
    if (m_display.joinable())
        m_display.join();
}

void Interruptible::showProgress()
{
    constexpr const char* kClearLine = "\r\x1b[K";
    std::unique_lock lock(m_mutex);
    bool shown = false;
    while (!m_hiding.wait_for(lock, std::chrono::milliseconds(shown ? 100 : 400), [this] { return m_hidden; })) {
        if (std::string_view(progress.phase()) == Progress::kConnecting)
            continue;
        const int percent = progress.percent();
        std::fputs(
            fmt::format("{}{}... {}", kClearLine, progress.phase(), percent < 0 ? "" : fmt::format("{}%", percent))
                .c_str(),
            stderr);
        shown = true;
    }
    if (shown)
        std::fputs(kClearLine, stderr);
}

} // namespace opscope
