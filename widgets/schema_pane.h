#pragma once

#include <QWidget>

namespace opscope {

/// Lists SQL's tables with their columns, and its functions, and describes the one that is chosen.
class SchemaPane : public QWidget {
    Q_OBJECT

public:
    explicit SchemaPane(QWidget* parent = nullptr);

    QSize sizeHint() const override;

Q_SIGNALS:
    /// The user has double-clicked an entry, or pressed Enter on it.
    void picked(const QString& name);
};

} // namespace opscope
