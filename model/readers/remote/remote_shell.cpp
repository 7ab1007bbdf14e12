#include "readers/remote/remote_shell.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <re2/re2.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>
#include <utility>

// Only some systems declare this in a header.
extern char** environ;

namespace opscope {
namespace {

constexpr int kCancelCheckMs = 50;

/// Refuses what ssh might take for an option. It also refuses a shell's special characters, because ssh puts the name
/// unquoted into the `ProxyCommand` and `Match exec` of the user's configuration.
void checkHostName(const std::string& host)
{
    static const RE2 kPlainName(R"(([\w.][\w.+@-]*@)?[\w.:][\w.:+%-]*)");
    if (!RE2::FullMatch(host, kPlainName))
        throw FileError("there is no such file here, and what stands before the colon is no name of a host");
}

std::vector<std::string> sshCommandFor(const std::string& host)
{
    return {"ssh", "-C", "-T", "-a", "-x",
            // The user's configuration may be meant for logins, and scp sets the same aside.
            "-oClearAllForwardings=yes", "-oPermitLocalCommand=no", "-oRemoteCommand=none",
            // A network that has gone silent would otherwise be waited for without end.
            "-oServerAliveInterval=15", "--", host, "sh"};
}

/// Returns the two ends of a stream. Unlike a pipe, a socket can be written without the risk of a SIGPIPE.
std::array<int, 2> connectedSockets()
{
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
        throw FileError("cannot run ssh: " + std::generic_category().message(errno));
    for (const int end : ends)
        ::fcntl(end, F_SETFD, FD_CLOEXEC);
    return ends;
}

} // namespace

RemoteShell::Client::~Client()
{
    ::close(channel);
    ::close(complaints);
    if (process == 0)
        return;
    // This signal lets ssh restore the terminal if it is asking for a password.
    ::kill(process, SIGTERM);
    ::waitpid(process, nullptr, 0);
}

RemoteShell::RemoteShell(const std::string& host, Progress& progress) : m_progress(progress)
{
    checkHostName(host);
    std::random_device random;
    m_endMark = fmt::format("opscope{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
    progress.begin(Progress::kConnecting, 0);
    start(host);
    // The first answer is dropped, since it holds whatever the login scripts print.
    outputOf(":");
    m_isConnected = true;
    m_complaints.clear();
}

void RemoteShell::start(const std::string& host)
{
    std::vector<std::string> command = sshCommandFor(host);
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);

    const auto [channel, theirChannel] = connectedSockets();
    const auto [complaints, theirComplaints] = connectedSockets();
    m_client.channel = channel;
    m_client.complaints = complaints;
    ::fcntl(channel, F_SETFL, O_NONBLOCK);
    posix_spawn_file_actions_t streams;
    ::posix_spawn_file_actions_init(&streams);
    ::posix_spawn_file_actions_adddup2(&streams, theirChannel, STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&streams, theirChannel, STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&streams, theirComplaints, STDERR_FILENO);
    pid_t process = 0;
    const int error = ::posix_spawnp(&process, arguments.front(), &streams, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&streams);
    ::close(theirChannel);
    ::close(theirComplaints);
    if (error != 0)
        throw FileError("there is no such file here, and ssh cannot be run: " + std::generic_category().message(error));
    m_client.process = process;
}

std::string RemoteShell::quoted(std::string_view word)
{
    return fmt::format("'{}'", fmt::join(text::split(word, "'"), R"('\'')"));
}

void RemoteShell::send(std::string_view command)
{
    m_unsent +=
        fmt::format("if ( {0} ) </dev/null 2>/dev/null; then printf {1}+; else printf {1}-; fi\n", command, m_endMark);
}

bool RemoteShell::receive(const std::function<void(std::string_view)>& take)
{
    for (;; exchange()) {
        const std::size_t mark = m_received.find(m_endMark);
        const bool hasEnded = mark != std::string::npos && mark + m_endMark.size() < m_received.size();
        // The last bytes are held back, since they may be the start of the mark.
        const std::size_t outputBytes =
            hasEnded ? mark : m_received.size() - std::min(m_received.size(), m_endMark.size());
        take(std::string_view(m_received).substr(0, outputBytes));
        m_received.erase(0, outputBytes);
        if (hasEnded) {
            const bool hasSucceeded = m_received[m_endMark.size()] == '+';
            m_received.erase(0, m_endMark.size() + 1);
            return hasSucceeded;
        }
    }
}

RemoteShell::Answer RemoteShell::receiveText()
{
    constexpr std::size_t kMostBytes = 64 * limits::kMegabyte;
    Answer answer;
    answer.hasSucceeded = receive([&](std::string_view part) {
        answer.text += part;
        if (answer.text.size() > kMostBytes)
            throw FileError("the host's answer is too long; name a folder with fewer files");
    });
    return answer;
}

std::string RemoteShell::outputOf(std::string_view command)
{
    send(command);
    return receiveText().text;
}

void RemoteShell::exchange()
{
    std::array<char, 1 << 16> block;
    for (;;) {
        m_progress.check();
        const auto events = static_cast<short>(m_unsent.empty() ? POLLIN : POLLIN | POLLOUT);
        std::array<pollfd, 2> waiting{{{m_client.channel, events, 0}, {m_client.complaints, POLLIN, 0}}};
        if (::poll(waiting.data(), waiting.size(), kCancelCheckMs) <= 0)
            continue;
        if (waiting[1].revents != 0)
            readComplaints();
        if ((waiting[0].revents & POLLOUT) != 0) {
            const ssize_t sent = ::send(m_client.channel, m_unsent.data(), m_unsent.size(), MSG_NOSIGNAL);
            m_unsent.erase(0, static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
        }
        const ssize_t got = ::read(m_client.channel, block.data(), block.size());
        if (got > 0) {
            m_received.append(block.data(), static_cast<std::size_t>(got));
            return;
        }
        if (got == 0 || (errno != EAGAIN && errno != EINTR))
            failForClosedConnection();
    }
}

void RemoteShell::readComplaints()
{
    constexpr std::size_t kKeptBytes = 4096;
    std::array<char, kKeptBytes> block{};
    const ssize_t got = ::read(m_client.complaints, block.data(), block.size());
    if (got <= 0) {
        ::close(std::exchange(m_client.complaints, -1));
        return;
    }
    // What ssh says during the login may be something to act on, such as a link for a second factor.
    if (!m_isConnected && ::isatty(STDERR_FILENO) != 0)
        std::fwrite(block.data(), 1, static_cast<std::size_t>(got), stderr);
    m_complaints.append(block.data(), static_cast<std::size_t>(got));
    m_complaints.erase(0, m_complaints.size() - std::min(m_complaints.size(), kKeptBytes));
}

void RemoteShell::failForClosedConnection()
{
    // ssh gives its reason just after it has closed its output. Something that it has started may keep the stream open.
    constexpr int kMostReads = 10;
    constexpr int kWaitForReasonMs = 500;
    for (int count = 0; count < kMostReads && m_client.complaints >= 0; ++count) {
        if (pollfd waiting{m_client.complaints, POLLIN, 0}; ::poll(&waiting, 1, kWaitForReasonMs) <= 0)
            break;
        readComplaints();
    }
    // Ctrl+C reaches ssh too.
    m_progress.check();
    const std::string_view lastLine = text::trimmed(text::afterLast(text::trimmed(m_complaints), "\n"));
    throw FileError(fmt::format("{}{}{}",
                                m_isConnected ? "the connection broke before all was copied"
                                              : "there is no such file here, and ssh could not run sh on that host",
                                lastLine.empty() ? "" : ": ", unicode::printable(lastLine)));
}

} // namespace opscope
