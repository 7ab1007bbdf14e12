#pragma once

#include <optional>
#include <string>

namespace opscope {

/// Reads the prompt's lines: with editing, completion and history from a terminal, and plainly from anything else.
class LineSource {
public:
    LineSource();

    bool isInteractive() const { return m_interactive; }
    /// None at the end of the input.
    std::optional<std::string> next();

private:
    bool m_interactive;
    std::string m_historyFile;
};

} // namespace opscope
