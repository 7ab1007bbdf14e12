#include "terminal/recorder_messages.h"

#include "base/text.h"
#include "base/unicode.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace opscope {

RecorderMessages::RecorderMessages()
{
    std::error_code error;
    std::string folder = std::filesystem::absolute(std::filesystem::temp_directory_path(error) / "opscope-XXXXXX");
    if (!error && ::mkdtemp(folder.data()) != nullptr)
        m_folder = folder;
}

RecorderMessages::~RecorderMessages()
{
    std::error_code ignored;
    std::filesystem::remove_all(m_folder, ignored);
}

std::string RecorderMessages::path() const
{
    return m_folder.empty() ? "" : m_folder / "messages";
}

std::vector<std::string> RecorderMessages::readNew()
{
    // The file is opened only once the program runs, which therefore does not inherit it.
    if (!m_file.is_open())
        m_file.open(path());
    m_file.clear();
    std::vector<std::string> toTell;
    for (std::string part; std::getline(m_file, part);) {
        m_unfinishedLine += part;
        if (m_file.eof())
            break;
        const std::string line = std::exchange(m_unfinishedLine, {});
        const std::string_view kind = text::before(line, "\t");
        const std::string words = unicode::printable(text::after(line, "\t"));
        m_hasPython = m_hasPython || kind == "python";
        m_hasFramework = m_hasFramework || kind == "framework";
        m_begunCount += kind == "began" ? 1 : 0;
        m_endedCount += kind == "ended" ? 1 : 0;
        if (kind == "saved")
            m_savedSteps = words;
        else if (kind == "seen" && std::ranges::find(m_seen, words) == m_seen.end())
            m_seen.push_back(words);
        else if ((kind == "failed" || kind == "note") && m_told.insert(words).second)
            toTell.push_back(fmt::format("{}{}", kind == "failed" ? kNothingRecorded : "note: ", words));
        m_hasToldFailure = m_hasToldFailure || kind == "failed";
    }
    return toTell;
}

std::string RecorderMessages::whyNothingWasRecorded(const RecordRequest& request) const
{
    constexpr std::size_t kMostNamed = 4;
    if (m_folder.empty())
        return "the reason is not known, since there is no temporary folder for the recorder's messages";
    if (!m_hasPython) {
        return "no Python process loaded the recorder. It comes by PYTHONPATH, which python -I, -E and -S ignore, and "
               "which a command loses if it sets that variable anew or enters a container";
    }
    if (!m_hasFramework)
        return "the command imported neither PyTorch nor JAX";
    if (m_begunCount > 0)
        return "the program was killed, or left without cleaning up, while the profiler was on";
    if (!request.stepFunction.empty()) {
        return unicode::printable(
            fmt::format("no function called {} ran often enough. A plain name means a function of your own; name a "
                        "library's with its class or its file, as in Trainer.training_step or loop.py:advance",
                        request.stepFunction));
    }
    return fmt::format("no steps were found. The recorder looked for an optimizer's step, and for a model, a compiled "
                       "or jitted function or a CUDA graph that runs again and again. It saw {}. Name the function "
                       "that runs once in each step with --step_function",
                       m_seen.empty() ? "none of them" : text::someOf(m_seen, kMostNamed));
}

} // namespace opscope
