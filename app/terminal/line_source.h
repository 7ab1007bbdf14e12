#pragma once

#include <optional>
#include <string>

namespace opscope {

/// Reads the prompt's lines. It offers editing, completion and history if standard input is a terminal, and otherwise
/// reads plain lines.
class LineSource {
public:
    LineSource();

    bool isInteractive() const { return m_interactive; }
    /// Returns the next line, or none at the end of the input.
    std::optional<std::string> next();

private:
    bool m_interactive;
    std::string m_historyFile;
};

} // namespace opscope
