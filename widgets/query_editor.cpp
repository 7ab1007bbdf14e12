#include "widgets/query_editor.h"

#include "sql/schema.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QRegularExpression>
#include <QSyntaxHighlighter>

namespace opscope {
namespace {

class QueryColouring : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& line) override
    {
        static const QRegularExpression kToken(R"(--.*|/\*.*?\*/|'[^']*'|"[^"]*"|\w+)");
        for (const QRegularExpressionMatch& match : kToken.globalMatch(line)) {
            const QString token = match.captured();
            const auto paint = [&](const QColor& color) {
                setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(token.size()), color);
            };
            if (token.startsWith('-') || token.startsWith('/'))
                paint(colors::mutedText());
            else if (token.startsWith('\''))
                paint(colors::better());
            else if (isSqlKeyword(token.toStdString()))
                paint(colors::accent());
        }
    }
};

} // namespace

QueryEditor::QueryEditor(QWidget* parent) : QPlainTextEdit(parent), m_colouring(new QueryColouring(document()))
{
    setObjectName("query");
    setAccessibleName(tr("Query"));
    setPlaceholderText(tr("select name, dur from slice"));
    setFont(fontOf(TextStyle::Code));
    setFrameShape(NoFrame);
    setTabChangesFocus(true);
    document()->setDocumentMargin(kSnugPx);
    connect(document(), &QTextDocument::contentsChange, this, [this] { setExtraSelections({}); });
}

std::string QueryEditor::query() const
{
    // `toPlainText` would change a no-break space inside a name.
    return document()->toRawText().replace(QChar::ParagraphSeparator, '\n').toStdString();
}

void QueryEditor::showQuery(const std::string& query)
{
    if (query == this->query())
        return;
    QTextCursor cursor(document());
    cursor.select(QTextCursor::Document);
    cursor.insertText(toQt(query));
    moveCursor(QTextCursor::Start);
}

void QueryEditor::markMistake(QueryError::Place place)
{
    const std::string text = query();
    const auto positionOf = [&](std::size_t offset) { return static_cast<int>(toQt(text.substr(0, offset)).size()); };
    QTextEdit::ExtraSelection mark{QTextCursor(document())};
    mark.cursor.setPosition(positionOf(place.offset));
    setTextCursor(mark.cursor);
    // Where something is missing, the word before it is marked.
    if (place.length == 0)
        mark.cursor.movePosition(QTextCursor::PreviousWord, QTextCursor::KeepAnchor);
    else
        mark.cursor.setPosition(positionOf(place.offset + place.length), QTextCursor::KeepAnchor);
    mark.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    mark.format.setUnderlineColor(colors::worse());
    mark.format.setBackground(colors::tinted(colors::worse(), 0.2));
    setExtraSelections({mark});
}

QSize QueryEditor::sizeHint() const
{
    constexpr int kUsualLines = 6;
    return {QPlainTextEdit::sizeHint().width(), kUsualLines * fontMetrics().lineSpacing() + 2 * kSnugPx + 2};
}

QSize QueryEditor::minimumSizeHint() const
{
    return {0, fontMetrics().lineSpacing() + 2 * kSnugPx};
}

void QueryEditor::keyPressEvent(QKeyEvent* event)
{
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (isEnter && event->modifiers().testFlag(Qt::ControlModifier))
        Q_EMIT runRequested();
    // With Shift, Qt would insert a separator that SQL takes for part of a name.
    else if (isEnter)
        insertPlainText("\n");
    else
        QPlainTextEdit::keyPressEvent(event);
}

void QueryEditor::changeEvent(QEvent* event)
{
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        m_colouring->rehighlight();
}

} // namespace opscope
