#pragma once

#include "command/record_request.h"

#include <filesystem>
#include <fstream>
#include <set>

namespace opscope {

inline constexpr std::string_view kNothingRecorded = "nothing was recorded: ";

/// Follows the file to which the recorder adds a line for each thing that happens in any process of the command. A
/// line has a kind, a tab and a text.
///
/// | Kind | Says |
/// |---|---|
/// | `python`, `framework` | That a Python process has started, and that it has imported this framework |
/// | `seen` | That it has met this, which might mark a step |
/// | `began`, `ended` | That it has turned the profiler on, and that it is done with its trace |
/// | `saved` | That it has written these steps |
/// | `failed`, `note` | Why it has written nothing, and anything else that the user should know |
class RecorderMessages {
public:
    /// Makes the file. If that fails, there are no messages.
    RecorderMessages();
    RecorderMessages(const RecorderMessages&) = delete;
    RecorderMessages& operator=(const RecorderMessages&) = delete;
    ~RecorderMessages();

    std::string path() const;
    /// Reads the lines that have come since the last call. Returns what is to be told at once, each text only once.
    std::vector<std::string> readNew();

    /// Says whether some process has saved a trace, and none is still at work on one.
    bool isComplete() const { return !m_savedSteps.empty() && m_begunCount == m_endedCount; }
    /// Returns words such as `steps 7 to 11, where a step is each call of SGD.step`.
    const std::string& savedSteps() const { return m_savedSteps; }
    /// Says whether `readNew` has returned why a process has recorded nothing. If not, `whyNothingWasRecorded` knows.
    bool hasToldFailure() const { return m_hasToldFailure; }
    std::string whyNothingWasRecorded(const RecordRequest& request) const;

private:
    std::filesystem::path m_folder;
    std::ifstream m_file;
    std::string m_unfinishedLine;
    std::set<std::string> m_told;
    std::vector<std::string> m_seen;
    std::string m_savedSteps;
    bool m_hasToldFailure = false;
    bool m_hasPython = false;
    bool m_hasFramework = false;
    int m_begunCount = 0;
    int m_endedCount = 0;
};

} // namespace opscope
