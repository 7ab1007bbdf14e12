#pragma once

#include "selection/source_files.h"

#include <QPlainTextEdit>

namespace opscope {

/// Shows a source file with each line's number and time in the margin. Without the file it shows the recorded lines.
class SourcePane : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit SourcePane(QWidget* parent = nullptr);

    void showLine(SourceFile source, int line);
    int currentLine() const { return m_line; }
    /// Returns the time in the margin of `line`. It is empty if the line has none.
    QString timeOf(int line) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void skipIndentation(const QStringList& lines);
    void paintMargin();

    QWidget* m_margin;
    SourceFile m_source;
    /// Holds the line number of each block of text.
    std::vector<int> m_numbers;
    int m_line = 0;
};

} // namespace opscope
