#include "widgets/source_pane.h"

#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>

#include <algorithm>

namespace opscope {

SourcePane::SourcePane(QWidget* parent) : QPlainTextEdit(parent), m_margin(new QWidget(this))
{
    setFont(fontOf(TextStyle::Code));
    setReadOnly(true);
    setAcceptDrops(false);
    setFrameShape(NoFrame);
    setLineWrapMode(NoWrap);
    setTabChangesFocus(true);
    setAccessibleName(tr("Source"));
    setViewportMargins(fontMetrics().horizontalAdvance("99.9 ms 999 "), 0, 0, 0);
    m_margin->setToolTip(tr("The line's time in the Code tab, forward and backward together"));
    m_margin->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, m_margin, [this] { m_margin->update(); });
}

void SourcePane::showLine(SourceFile source, int line)
{
    m_source = std::move(source);
    m_line = line;
    m_numbers.clear();
    QStringList lines;
    for (const std::string& text : m_source.hasChanged ? std::span<std::string>() : m_source.lines) {
        m_numbers.push_back(static_cast<int>(m_numbers.size()) + 1);
        lines += toQt(text).replace(QChar::ParagraphSeparator, ' ').replace('\r', ' ');
    }
    if (m_source.path.empty() || m_source.hasChanged) {
        std::map<std::int32_t, std::string> known = m_source.recordedLines;
        known[line];
        for (const auto& entry : known) {
            m_numbers.push_back(entry.first);
            lines += shown(entry.second);
        }
    }
    setPlainText(lines.join('\n'));
    constexpr int kMostVisibleLines = 8;
    const int visibleLines = std::min(static_cast<int>(lines.size()), kMostVisibleLines);
    setFixedHeight(visibleLines * (fontMetrics().lineSpacing() + 1) + kTightPx +
                   horizontalScrollBar()->sizeHint().height());
    const auto position = std::find(m_numbers.begin(), m_numbers.end(), line);
    if (position == m_numbers.end()) {
        setExtraSelections({});
        return;
    }
    QTextEdit::ExtraSelection marked{
        QTextCursor(document()->findBlockByNumber(static_cast<int>(position - m_numbers.begin()))), {}};
    marked.format.setBackground(palette().highlight());
    marked.format.setProperty(QTextFormat::FullWidthSelection, true);
    setExtraSelections({marked});
    setTextCursor(marked.cursor);
    centerCursor();
    const qsizetype firstVisible = std::max<qsizetype>(0, position - m_numbers.begin() - kMostVisibleLines / 2);
    skipIndentation(lines.mid(firstVisible, kMostVisibleLines + 1));
}

/// Scrolls past the indentation that all these lines share, since the pane is narrow.
void SourcePane::skipIndentation(const QStringList& lines)
{
    std::optional<qsizetype> sharedBlanks;
    for (const QString& line : lines) {
        const qsizetype blanks = std::ranges::find_if_not(line, [](QChar c) { return c == ' '; }) - line.begin();
        if (blanks < line.size())
            sharedBlanks = std::min(blanks, sharedBlanks.value_or(blanks));
    }
    horizontalScrollBar()->setValue(fontMetrics().horizontalAdvance(QString(sharedBlanks.value_or(0), ' ')));
}

QString SourcePane::timeOf(int line) const
{
    const auto found = m_source.microsByLine.find(line);
    return found == m_source.microsByLine.end() ? QString() : roundTimeText(found->second);
}

void SourcePane::paintMargin()
{
    QPainter painter(m_margin);
    painter.fillRect(m_margin->rect(), palette().base());
    const double timePx = fontMetrics().horizontalAdvance("99.9 ms") + 2;
    for (QTextBlock block = firstVisibleBlock(); block.isValid() && block.blockNumber() < std::ssize(m_numbers);
         block = block.next()) {
        const QRectF bounds = blockBoundingGeometry(block).translated(contentOffset());
        if (bounds.top() > height())
            break;
        const int line = m_numbers[static_cast<std::size_t>(block.blockNumber())];
        const QRectF row(0, bounds.top(), m_margin->width() - 3, fontMetrics().height());
        if (line == m_line)
            painter.fillRect(QRectF(0, bounds.top(), m_margin->width(), bounds.height()), palette().highlight());
        painter.setPen(colors::text());
        painter.drawText(QRectF(0, row.top(), timePx, row.height()), Qt::AlignRight, timeOf(line));
        painter.setPen(colors::mutedText());
        painter.drawText(row, Qt::AlignRight, QString::number(line));
    }
}

bool SourcePane::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == m_margin && event->type() == QEvent::Paint)
        paintMargin();
    return QPlainTextEdit::eventFilter(watched, event);
}

void SourcePane::resizeEvent(QResizeEvent* event)
{
    QPlainTextEdit::resizeEvent(event);
    m_margin->setGeometry(0, 0, viewportMargins().left(), viewport()->height());
}

} // namespace opscope
