#include "widgets/output_pane.h"

#include "widgets/metrics.h"

#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>

namespace opscope {
namespace {

constexpr int kMostPrintedLines = 2000;
constexpr qsizetype kLongestPrintedLine = 2000;

/// Returns what a terminal would show of a line, without its colours: the last text after a carriage return.
QString asOnTerminal(QString line)
{
    static const QRegularExpression kControl(R"(\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f])");
    const QStringList overwritten = line.remove(kControl).split('\r', Qt::SkipEmptyParts);
    return overwritten.isEmpty() ? QString() : overwritten.last().left(kLongestPrintedLine);
}

} // namespace

OutputPane::OutputPane()
{
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setTabChangesFocus(true);
    setFont(fontOf(TextStyle::Code));
    setMaximumBlockCount(kMostPrintedLines);
}

void OutputPane::print(const QString& text)
{
    const bool followsEnd = verticalScrollBar()->value() == verticalScrollBar()->maximum();
    QStringList lines = (m_lastLine + text).split('\n');
    lines = lines.last(std::min<qsizetype>(lines.size(), kMostPrintedLines));
    m_lastLine = lines.last().right(kLongestPrintedLine);
    for (QString& line : lines)
        line = asOnTerminal(line);

    QTextCursor cursor(document()->lastBlock());
    cursor.movePosition(QTextCursor::End, QTextCursor::KeepAnchor);
    cursor.insertText(lines.join('\n'));
    if (followsEnd)
        verticalScrollBar()->setValue(verticalScrollBar()->maximum());
}

void OutputPane::startOver()
{
    m_lastLine.clear();
    clear();
}

} // namespace opscope
