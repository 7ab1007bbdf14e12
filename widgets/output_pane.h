#pragma once

#include <QPlainTextEdit>

namespace opscope {

/// Shows the latest lines that a program has printed, as plain text. A progress bar stays on its one line.
class OutputPane : public QPlainTextEdit {
    Q_OBJECT

public:
    OutputPane();

    /// Adds text, which may end in the middle of a line.
    void print(const QString& text);
    void startOver();

private:
    /// Holds the last line as it was printed, since more of it may come.
    QString m_lastLine;
};

} // namespace opscope
