#include "terminal/child_process.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <map>
#include <thread>

// Only some systems declare this in a header.
extern char** environ;

namespace opscope {
namespace {

/// These are the signals by which a user, a terminal or a scheduler speaks to a program.
constexpr std::array kPassedSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

std::atomic<pid_t> runningChild = 0;

void passSignalOn(int signal, siginfo_t* sender, void* /*context*/)
{
    // The terminal sends Ctrl+C to the program too, which must not get it twice. It sends a hang-up to one process
    // only.
    const bool isFromProcess = sender->si_code == SI_USER || sender->si_code == SI_QUEUE;
    const pid_t child = runningChild;
    if (child > 0 && (isFromProcess ? sender->si_pid != child : signal == SIGHUP)) {
        const int savedError = errno;
        ::kill(child, signal);
        errno = savedError;
    }
}

/// Handles the signals while it lives. A signal that is ignored, as under nohup, stays ignored for the program too.
class SignalPassing {
public:
    SignalPassing()
    {
        struct sigaction passing {};
        passing.sa_sigaction = passSignalOn;
        passing.sa_flags = SA_SIGINFO | SA_RESTART;
        for (const int signal : kPassedSignals)
            handleUnlessIgnored(signal, passing);
        // A message that cannot be written must not end this process while the program runs.
        struct sigaction harmless {};
        harmless.sa_handler = [](int) {};
        for (const int signal : {SIGPIPE, SIGXFSZ})
            handleUnlessIgnored(signal, harmless);
    }
    SignalPassing(const SignalPassing&) = delete;
    SignalPassing& operator=(const SignalPassing&) = delete;

    ~SignalPassing()
    {
        runningChild = 0;
        for (const int signal : kPassedSignals)
            ::sigaction(signal, &m_former[signal], nullptr);
    }

private:
    void handleUnlessIgnored(int signal, const struct sigaction& action)
    {
        ::sigaction(signal, nullptr, &m_former[signal]);
        if (m_former[signal].sa_handler != SIG_IGN)
            ::sigaction(signal, &action, nullptr);
    }

    std::map<int, struct sigaction> m_former;
};

/// Starts the program. A signal that comes meanwhile waits until it can be passed on.
void startChild(std::vector<std::string> command)
{
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);

    sigset_t all;
    sigset_t formerMask;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &formerMask);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigmask(&attributes, &formerMask);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int error = ::posix_spawnp(&child, arguments.front(), nullptr, &attributes, arguments.data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    runningChild = error == 0 ? child : 0;
    ::pthread_sigmask(SIG_SETMASK, &formerMask, nullptr);
    if (error != 0)
        throw CannotStart(error, std::generic_category(), command.front());
}

} // namespace

Ending runInOwnPlace(const std::vector<std::string>& command, const std::function<void()>& meanwhile)
{
    constexpr std::chrono::milliseconds kBetweenLooks{50};
    // With this signal ignored, the program's status would be thrown away.
    std::signal(SIGCHLD, SIG_DFL);
    const SignalPassing passing;
    startChild(command);
    int status = 0;
    while (::waitpid(runningChild, &status, WNOHANG) == 0) {
        meanwhile();
        std::this_thread::sleep_for(kBetweenLooks);
    }
    return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.status = WEXITSTATUS(status)};
}

int endLikewise(const Ending& ending)
{
    constexpr int kShellsBaseForSignals = 128;
    if (ending.signal == 0)
        return ending.status;
    // A core of this process would tell nothing, and could replace the program's.
    const rlimit noCore{};
    ::setrlimit(RLIMIT_CORE, &noCore);
    std::fflush(nullptr);
    std::signal(ending.signal, SIG_DFL);
    std::raise(ending.signal);
    return kShellsBaseForSignals + ending.signal;
}

} // namespace opscope
