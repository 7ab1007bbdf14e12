#pragma once

#include "base/progress.h"

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>

namespace opscope {

/// Runs commands in `sh` on another machine, over one connection of the user's own `ssh`. The commands travel on
/// standard input, so the login shell there never sees them. All members throw `FileError` if the connection fails, and
/// `Cancelled`.
class RemoteShell {
public:
    struct Answer {
        std::string text;
        bool hasSucceeded = false;
    };

    RemoteShell(const std::string& host, Progress& progress);
    RemoteShell(const RemoteShell&) = delete;
    RemoteShell& operator=(const RemoteShell&) = delete;

    /// Returns `word` as `sh` must be given it to take it as one word, whatever characters it has.
    static std::string quoted(std::string_view word);

    /// Queues a command. Many may be sent before the first answer is received, which saves a round trip for each.
    void send(std::string_view command);
    /// Passes the output of the oldest unanswered command to `take`, a part at a time. Returns whether it succeeded.
    bool receive(const std::function<void(std::string_view)>& take);
    /// Does the same for a command whose output is short enough to hold.
    Answer receiveText();
    /// Sends a command and returns its output, whether or not it succeeds. No earlier command may be unanswered.
    std::string outputOf(std::string_view command);

private:
    /// Owns the running `ssh` and the ends of its streams.
    struct Client {
        Client() = default;
        Client(const Client&) = delete;
        Client& operator=(const Client&) = delete;
        ~Client();

        pid_t process = 0;
        /// This socket is both its standard input and its standard output.
        int channel = -1;
        int complaints = -1;
    };

    void start(const std::string& host);
    /// Waits until more output has come, and meanwhile sends what is queued.
    void exchange();
    void readComplaints();
    [[noreturn]] void failForClosedConnection();

    Progress& m_progress;
    Client m_client;
    bool m_isConnected = false;
    /// This random text follows each command's output. No file can be expected to hold it.
    std::string m_endMark;
    std::string m_unsent;
    std::string m_received;
    /// The end of what `ssh` has written on its standard error.
    std::string m_complaints;
};

} // namespace opscope
