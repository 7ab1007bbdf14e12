#include "widgets/labels.h"

#include "widgets/qt_text.h"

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

EmptyMessage::EmptyMessage(QWidget* parent) : QLabel(parent)
{
    setObjectName("emptyMessage");
    setTextFormat(Qt::RichText);
    setAlignment(Qt::AlignCenter);
    setWordWrap(true);
    setMargin(48);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
}

void EmptyMessage::explain(const QString& reason, const QString& advice)
{
    setText(QString("<h3>%1</h3><p>%2</p>").arg(reason.toHtmlEscaped(), advice.toHtmlEscaped()));
}

} // namespace opscope
