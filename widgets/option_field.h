#pragma once

#include "command/option_table.h"

#include <QLineEdit>

namespace opscope {

/// A line edit for one option. Empty means the default, and in a regex a bare word matches anywhere.
class OptionField : public QLineEdit {
    Q_OBJECT

public:
    /// The object name is the option's.
    OptionField(std::string_view option, const QString& title, const Options& defaults, QWidget* parent = nullptr);

    /// Leaves `options` alone and marks the field if its text is wrong.
    bool applyTo(Options& options);
    /// Keeps what was typed if it means the same.
    void display(const Options& options);
    /// Empty if the text is fine.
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
