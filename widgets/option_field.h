#pragma once

#include "command/option_table.h"

#include <QLineEdit>

namespace opscope {

/// Edits one option in a line of text. An empty field means the default, and in a regex a bare word matches anywhere.
class OptionField : public QLineEdit {
    Q_OBJECT

public:
    /// The field's object name is the name of the option.
    OptionField(std::string_view option, const QString& title, const Options& defaults, QWidget* parent = nullptr);

    /// Sets the option in `options` from the text, and says whether it could. If the text is wrong, it marks the field
    /// and leaves `options` alone.
    bool applyTo(Options& options);
    /// Shows the option's value in `options`, but keeps what was typed if that means the same.
    void display(const Options& options);
    /// Returns what is wrong with the text. It is empty if the text is fine.
    QString problem() const { return m_problem; }

Q_SIGNALS:
    /// The user pasted a whole command, which is not this option's value.
    void commandPasted(const QString& command);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    const OptionSpec& m_spec;
    std::string m_default;
    QString m_problem;
};

} // namespace opscope
