#include "widgets/charts.h"

#include "widgets/chart_parts.h"
#include "widgets/flat_style.h"
#include "widgets/labels.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QGridLayout>
#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>
#include <QToolTip>

#include <algorithm>

namespace opscope {

BarChart::BarChart(std::vector<Bar> bars, std::function<Caption(int)> captionOf, QWidget* parent)
    : QWidget(parent), m_bars(std::move(bars)), m_captionOf(std::move(captionOf))
{
    for (const Bar& bar : m_bars)
        m_highest = std::max(m_highest, bar.value);
    setFont(fontOf(TextStyle::Small));
    setFixedHeight(fontMetrics().height() * 6);
    setFocusPolicy(Qt::TabFocus);
    setCursor(Qt::PointingHandCursor);
}

QRectF BarChart::columnOf(int position) const
{
    const double widthPx = std::min(fontMetrics().height() * 5.5, width() / static_cast<double>(m_bars.size()));
    return {position * widthPx, 0, widthPx, static_cast<double>(height())};
}

int BarChart::barAt(double xPx) const
{
    const auto position = static_cast<int>(xPx / columnOf(0).width());
    return xPx >= 0 && position < std::ssize(m_bars) ? position : -1;
}

bool BarChart::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const int position = barAt(help->pos().x()); position >= 0) {
        const Caption caption = m_captionOf(position);
        QToolTip::showText(help->globalPos(), tooltipFor(caption.label + ": " + caption.valueText), this);
    }
    return true;
}

QRectF BarChart::shapeOf(int position) const
{
    const int linePx = fontMetrics().height();
    const QRectF column = columnOf(position);
    const double gapPx = column.width() > 4 ? column.width() / 16 : 0;
    const double value = m_bars[static_cast<std::size_t>(position)].value;
    const double barPx = std::max(1.0, (height() - 2 * linePx - 4) * value / m_highest);
    return {column.left() + gapPx, height() - linePx - 2 - barPx, std::max(1.0, column.width() - 2 * gapPx), barPx};
}

void BarChart::paintCaptions(QPainter& painter) const
{
    const int count = static_cast<int>(m_bars.size());
    const int linePx = fontMetrics().height();
    const Categories names{count, [this](int position) { return m_captionOf(position).label; }};
    paintCategories(painter, names, QRectF(0, height() - linePx, columnOf(count - 1).right(), linePx), Qt::Horizontal);
    if (columnOf(0).width() <= fontMetrics().horizontalAdvance("00.0 ms"))
        return;
    for (int position = 0; position < count; ++position) {
        const QRectF column = columnOf(position);
        const bool isChosen = m_bars[static_cast<std::size_t>(position)].isChosen;
        painter.setPen(isChosen ? palette().color(QPalette::Text) : colors::mutedText());
        painter.drawText(QRectF(column.left(), shapeOf(position).top() - linePx, column.width(), linePx),
                         Qt::AlignCenter, m_captionOf(position).valueText);
    }
}

void BarChart::paintEvent(QPaintEvent* /*event*/)
{
    if (m_bars.empty())
        return;
    QPainter painter(this);
    // Of the bars that share a pixel, the one that stands out most is drawn.
    const auto prominence = [](const Bar& bar) { return std::tuple(bar.isChosen, bar.isFlagged, bar.value); };
    const auto barsPerPx = std::max<std::ptrdiff_t>(1, std::ssize(m_bars) / std::max(width(), 1));
    for (auto first = m_bars.begin(); first != m_bars.end();) {
        const auto last = first + std::min(barsPerPx, m_bars.end() - first);
        const auto bar = std::ranges::max_element(first, last, {}, prominence);
        QColor color = bar->isChosen ? colors::accent() : colors::amount();
        if (!bar->isChosen && (bar->isGreyedOut || bar->isFlagged))
            color = bar->isGreyedOut ? colors::neutralFill() : colors::worse();
        painter.fillRect(shapeOf(static_cast<int>(bar - m_bars.begin())), color);
        first = last;
    }
    paintCaptions(painter);
    if (hasFocus())
        paintFocusRing(painter, columnOf(m_focused));
}

void BarChart::mousePressEvent(QMouseEvent* event)
{
    if (const int position = barAt(event->position().x()); position >= 0)
        Q_EMIT chosen(position);
}

void BarChart::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        m_focused =
            std::clamp(m_focused + (event->key() == Qt::Key_Left ? -1 : 1), 0, static_cast<int>(m_bars.size()) - 1);
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Space)
        Q_EMIT chosen(m_focused);
    else
        QWidget::keyPressEvent(event);
    update();
}

SplitBar::SplitBar(std::vector<Part> parts, Size size, QWidget* parent)
    : QWidget(parent), m_parts(std::move(parts)), m_size(size)
{
    QStringList labels;
    for (const Part& part : m_parts)
        labels += part.label;
    setFont(fontOf(TextStyle::Small));
    setFixedHeight(size == Size::Slim ? kSnugPx + 1 : 2 * fontMetrics().height() + kSnugPx + kTightPx);
    setAccessibleName(labels.join(", "));
    if (!accessibleName().isEmpty())
        setToolTip(tooltipFor(labels.join('\n')));
}

void SplitBar::paintEvent(QPaintEvent* /*event*/)
{
    constexpr double kLeastNamedShare = 0.005;
    const bool isFull = m_size == Size::Full;
    const int linePx = fontMetrics().height();
    double covered = 0;
    for (const Part& part : m_parts)
        covered += part.share;
    const double barPx = m_hasTrough ? width() : std::max(2.0, covered * width());
    const QRectF whole(0, 0, barPx, isFull ? linePx + kSnugPx : height());

    QPainter painter(this);
    painter.fillRect(whole, m_hasTrough ? colors::rule() : colors::background());
    std::vector<LegendEntry> unlabelled;
    double leftPx = 0;
    for (const Part& part : m_parts) {
        const QRectF shape(leftPx, 0, std::max(1.0, part.share * width()), whole.height());
        painter.fillRect(shape.adjusted(leftPx > 0 && shape.width() > 3 ? 1 : 0, 0, 0, 0), part.color);
        painter.setPen(colors::labelOn(part.color));
        if (isFull && fontMetrics().horizontalAdvance(part.label) + kLoosePx < shape.width())
            painter.drawText(shape.adjusted(kSnugPx, 0, 0, 0), Qt::AlignVCenter, part.label);
        else if (isFull && part.share >= kLeastNamedShare)
            unlabelled.push_back({part.label, part.color});
        leftPx += part.share * width();
    }
    paintLegend(painter, unlabelled, QRectF(0, whole.bottom() + kTightPx, width(), linePx));

    // The corners are rounded by covering them, since a clip would leave them jagged.
    QPainterPath corners;
    corners.addRect(whole.adjusted(-1, -1, 1, 1));
    corners.addRoundedRect(whole, isFull ? kCornerPx : 2, isFull ? kCornerPx : 2);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillPath(corners, colors::background());
}

Histogram::Histogram(std::vector<double> counts, double leastMicros, double mostMicros, QWidget* parent)
    : QWidget(parent), m_counts(std::move(counts)), m_leastMicros(leastMicros), m_mostMicros(mostMicros)
{
    setFont(fontOf(TextStyle::Small));
    setFixedHeight(fontMetrics().height() * 6);
    setAccessibleName(tr("Histogram from %1 to %2").arg(roundTimeText(leastMicros), roundTimeText(mostMicros)));
}

void Histogram::paintEvent(QPaintEvent* /*event*/)
{
    constexpr double kNanosPerMicro = 1000;
    const int linePx = fontMetrics().height();
    const Axis up = Axis::upTo(std::ranges::max(m_counts));
    const auto countLabel = [](double count) { return QString::number(qRound64(count)); };
    const int labelsPx = fontMetrics().horizontalAdvance(countLabel(up.most)) + kLoosePx;
    const PlotFrame plot{QRectF(rect()).adjusted(labelsPx, kSnugPx, -1.5 * linePx, -linePx - kTightPx),
                         {.least = m_leastMicros * kNanosPerMicro, .most = m_mostMicros * kNanosPerMicro},
                         up};
    QPainter painter(this);
    plot.paintAxes(painter, nanosLabel, countLabel);
    const double binPx = plot.area.width() / static_cast<double>(m_counts.size());
    double leftPx = plot.area.left();
    for (const double count : m_counts) {
        const double barPx = count > 0 ? std::max(2.0, plot.area.bottom() - plot.yPxOf(count)) : 0;
        painter.fillRect(QRectF(leftPx, plot.area.bottom() - barPx, binPx - 1, barPx), colors::amount());
        leftPx += binPx;
    }
}

QWidget* newRankedBars(const std::vector<RankedBar>& bars)
{
    auto* box = new QWidget;
    auto* grid = new QGridLayout(box);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setHorizontalSpacing(kSnugPx);
    grid->setVerticalSpacing(kTightPx);
    constexpr qsizetype kLongestShortName = 18;
    const bool hasLongName =
        std::ranges::any_of(bars, [](const RankedBar& bar) { return bar.name.size() > kLongestShortName; });
    grid->setColumnStretch(0, 5);
    grid->setColumnStretch(1, hasLongName ? 2 : 5);
    grid->setColumnMinimumWidth(2, box->fontMetrics().horizontalAdvance("00.0 ms"));
    for (int line = 0; const RankedBar& bar : bars) {
        QWidget* name = nullptr;
        if (bar.action) {
            auto* link = new LinkButton(bar.name);
            QObject::connect(link, &QAbstractButton::clicked, link, bar.action);
            name = link;
        } else {
            auto* label = new ElidedLabel;
            label->setText(bar.name);
            name = label;
        }
        name->setToolTip(tooltipFor(bar.tooltip));
        name->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        grid->addWidget(name, line, 0);
        grid->addWidget(new SplitBar({{bar.share, bar.color}}, SplitBar::Size::Slim), line, 1);
        grid->addWidget(newPlainLabel(bar.figure), line++, 2, Qt::AlignRight);
    }
    return box;
}

} // namespace opscope
