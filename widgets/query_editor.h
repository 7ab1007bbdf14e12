#pragma once

#include "sql/statement.h"

#include <QPlainTextEdit>

class QSyntaxHighlighter;

namespace opscope {

/// Edits one query, with its keywords, texts and comments in colour. Tab moves the focus on.
class QueryEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit QueryEditor(QWidget* parent = nullptr);

    std::string query() const;
    /// Replaces the text in a way that Undo takes back.
    void showQuery(const std::string& query);
    /// Marks a mistake in `query()` until the next edit, and puts the cursor there.
    void markMistake(QueryError::Place place);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    void runRequested();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QSyntaxHighlighter* m_colouring;
};

} // namespace opscope
