#include "widgets/labels.h"

#include "widgets/flat_style.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QGridLayout>
#include <QKeyEvent>
#include <QPainter>

namespace opscope {

ElidedLabel::ElidedLabel(QWidget* parent) : QLabel(parent)
{
    setTextFormat(Qt::PlainText);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/)
{
    const QString fitted = fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width());
    setToolTip(fitted == text() ? QString() : tooltipFor(text()));
    QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()), fitted);
}

LinkButton::LinkButton(const QString& plain, QWidget* parent) : QAbstractButton(parent)
{
    setPlainText(plain);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
}

void LinkButton::setPlainText(const QString& plain)
{
    m_plain = plain;
    setText(menuText(plain));
}

QSize LinkButton::sizeHint() const
{
    return {fontMetrics().horizontalAdvance(m_plain) + 2, fontMetrics().height() + 2};
}

void LinkButton::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    QFont linked = font();
    linked.setUnderline(underMouse());
    painter.setFont(linked);
    painter.setPen(colors::accent());
    painter.drawText(rect(), Qt::AlignVCenter, elidedName(fontMetrics(), m_plain, Qt::ElideLeft, width()));
    if (hasFocus())
        paintFocusRing(painter, rect());
}

void LinkButton::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        click();
    else
        QAbstractButton::keyPressEvent(event);
}

QLabel* newPlainLabel(const QString& plain, TextStyle style, QPalette::ColorRole ink)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(plain);
    label->setFont(fontOf(style));
    label->setForegroundRole(ink);
    return label;
}

namespace {

/// A plain label lays its text out many times over in search of a pleasing shape, which stalls the window if the text
/// is long. This one does so once for each width.
class WrappingLabel : public QLabel {
public:
    QSize sizeHint() const override { return {0, fontMetrics().height()}; }
    QSize minimumSizeHint() const override { return sizeHint(); }

    int heightForWidth(int widthPx) const override
    {
        if (std::exchange(m_measured, {text(), font()}) != std::pair(text(), font()))
            m_heightsPx.clear();
        if (!m_heightsPx.contains(widthPx))
            m_heightsPx[widthPx] = QLabel::heightForWidth(widthPx);
        return m_heightsPx[widthPx];
    }

private:
    mutable std::pair<QString, QFont> m_measured;
    mutable QHash<int, int> m_heightsPx;
};

} // namespace

QLabel* newWrappingLabel(const QString& richText, TextStyle style)
{
    auto* label = new WrappingLabel;
    label->setTextFormat(Qt::RichText);
    label->setFont(fontOf(style));
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    label->setWordWrap(true);
    label->setAlignment(Qt::AlignTop);
    label->setTextInteractionFlags(richText.contains("<a href") ? Qt::TextBrowserInteraction
                                                                : Qt::TextSelectableByMouse);
    label->setText(richText);
    return label;
}

QWidget* newRule(Qt::Orientation orientation)
{
    class Rule : public QWidget {
        void paintEvent(QPaintEvent* /*event*/) override { QPainter(this).fillRect(rect(), colors::rule()); }
    };
    auto* rule = new Rule;
    if (orientation == Qt::Horizontal)
        rule->setFixedHeight(1);
    else
        rule->setFixedWidth(1);
    return rule;
}

QWidget* newKeyFigures(const std::vector<KeyFigure>& figures, int spacingPx)
{
    auto* box = new QWidget;
    box->setObjectName("keyFigures");
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* grid = new QGridLayout(box);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setHorizontalSpacing(spacingPx);
    grid->setVerticalSpacing(0);
    int column = 0;
    for (const KeyFigure& figure : figures) {
        grid->addWidget(newPlainLabel(toQt(figure.value), TextStyle::Figure), 0, column);
        grid->addWidget(newPlainLabel(toQt(figure.caption), TextStyle::Small, QPalette::PlaceholderText), 1, column++);
    }
    grid->setColumnStretch(column, 1);
    return box;
}

EmptyMessage::EmptyMessage(QWidget* parent) : QLabel(parent)
{
    setObjectName("emptyMessage");
    setTextFormat(Qt::RichText);
    setAlignment(Qt::AlignCenter);
    setWordWrap(true);
    setMargin(kMarginOfPagePx);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
}

void EmptyMessage::explain(const QString& reason, const QString& advice)
{
    setText(QString("<h3>%1</h3><p>%2</p>").arg(reason.toHtmlEscaped(), advice.toHtmlEscaped()));
}

} // namespace opscope
