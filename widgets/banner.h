#pragma once

#include <QWidget>

#include <functional>

class QPlainTextEdit;
class QPushButton;

namespace opscope {

class ElidedLabel;

/// Shows a message in a strip that stays until it is closed. All its text is plain.
class Banner : public QWidget {
    Q_OBJECT

public:
    enum class Tone : std::uint8_t { Information, Warning, Failure };

    explicit Banner(QWidget* parent = nullptr);

    /// Shows `message`. The user can unfold `details`, or a message that is too long for the strip.
    void announce(Tone tone, const QString& message, const QString& details = {});
    /// Adds a button to the current message. Pressing it closes the banner.
    void offer(const QString& title, std::function<void()> action);
    /// Shows the details, if there are any.
    void unfold();
    QString message() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone = Tone::Information;
    ElidedLabel* m_message;
    QPushButton* m_unfold;
    QPushButton* m_offer;
    QPlainTextEdit* m_details;
    std::function<void()> m_action;
};

} // namespace opscope
