#include "widgets/mark_strip.h"

#include "widgets/flat_style.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QContextMenuEvent>
#include <QLineEdit>
#include <QMenu>
#include <QPainter>

namespace opscope {
namespace {

constexpr int kPaddingPx = 5;

} // namespace

MarkStrip::MarkStrip(QWidget* parent) : QWidget(parent), m_editor(new QLineEdit(this))
{
    constexpr int kLongestName = 80;
    setFixedHeight(fontMetrics().height() + 6);
    setFocusPolicy(Qt::TabFocus);
    setAccessibleName(tr("Marks. The arrow keys choose one, Enter goes to it, F2 renames it and Delete removes it."));
    setToolTip(tr("Double-click a mark to rename it, or right-click it for more"));
    m_editor->setObjectName("markName");
    m_editor->setAccessibleName(tr("Name of the mark"));
    m_editor->setMaxLength(kLongestName);
    m_editor->installEventFilter(this);
    m_editor->hide();
    connect(m_editor, &QLineEdit::editingFinished, this, &MarkStrip::finishNaming);
    hide();
}

void MarkStrip::setAxis(const TimeScale& scale, std::int64_t ticksPerMicro, int gutterPx)
{
    m_scale = scale;
    m_ticksPerMicro = ticksPerMicro;
    m_gutterPx = gutterPx;
    update();
}

void MarkStrip::add(Interval time)
{
    std::vector<TimeMark> marks = m_marks;
    std::string name;
    for (std::size_t number = marks.size() + 1; name.empty() || std::ranges::count(marks, name, &TimeMark::name) > 0;
         ++number)
        name = tr("Mark %1").arg(number).toStdString();
    marks.push_back({name, TimeRange::of(time, m_ticksPerMicro)});
    Q_EMIT edited(marks);
    rename(m_marks.size() - 1);
}

void MarkStrip::setMarks(std::vector<TimeMark> marks)
{
    if (marks == m_marks)
        return;
    // The editor and any open menu are closed, because they refer to one of the old marks.
    m_edited.reset();
    m_editor->hide();
    for (QMenu* menu : findChildren<QMenu*>())
        menu->close();
    m_marks = std::move(marks);
    m_focused = 0;
    setVisible(!m_marks.empty());
    update();
}

QString MarkStrip::labelOf(const TimeMark& mark) const
{
    const double micros = static_cast<double>(timeOf(mark).length()) / static_cast<double>(m_ticksPerMicro);
    return micros == 0 ? toQt(mark.name) : toQt(mark.name) + ", " + timeText(micros);
}

QRectF MarkStrip::boxOf(const TimeMark& mark) const
{
    if (m_scale.xOf(timeOf(mark).end) < 0 || m_gutterPx + m_scale.xOf(timeOf(mark).start) > width())
        return {};
    const double leftPx = m_gutterPx + std::max(0.0, m_scale.xOf(timeOf(mark).start));
    const double rightPx = std::min<double>(width(), m_gutterPx + m_scale.xOf(timeOf(mark).end));
    return {leftPx, 0,
            std::max<double>(rightPx - leftPx, fontMetrics().horizontalAdvance(labelOf(mark)) + 2 * kPaddingPx),
            height() - 1.0};
}

std::optional<std::size_t> MarkStrip::markAt(QPointF position) const
{
    for (std::size_t above = m_marks.size(); above > 0; --above) {
        if (boxOf(m_marks[above - 1]).contains(position))
            return above - 1;
    }
    return std::nullopt;
}

void MarkStrip::rename(std::size_t position)
{
    const int widthPx = fontMetrics().horizontalAdvance('0') * 22;
    m_edited = position;
    m_editor->setGeometry(
        std::max(0, std::min(qRound(boxOf(m_marks[position]).left()), parentWidget()->width() - widthPx)), 0, widthPx,
        height());
    m_editor->setText(toQt(m_marks[position].name));
    m_editor->selectAll();
    m_editor->show();
    m_editor->setFocus();
}

void MarkStrip::finishNaming()
{
    const std::optional<std::size_t> position = std::exchange(m_edited, std::nullopt);
    if (!position)
        return;
    std::vector<TimeMark> marks = m_marks;
    if (const QString name = m_editor->text().simplified(); !name.isEmpty())
        marks[*position].name = name.toStdString();
    if (m_editor->hasFocus())
        Q_EMIT namingFinished();
    m_editor->hide();
    Q_EMIT edited(marks);
}

bool MarkStrip::eventFilter(QObject* /*watched*/, QEvent* event)
{
    const bool isEscape = event->type() == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape;
    if (isEscape)
        m_editor->clear();
    if (isEscape || event->type() == QEvent::FocusOut)
        finishNaming();
    return isEscape;
}

void MarkStrip::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    for (const TimeMark& mark : m_marks) {
        const QRectF box = boxOf(mark);
        if (box.isEmpty())
            continue;
        const double lengthPx = std::clamp(m_gutterPx + m_scale.xOf(timeOf(mark).end) - box.left(), 0.0, box.width());
        painter.fillRect(box, colors::tinted(colors::warning(), 0.2));
        painter.fillRect(QRectF(box.left(), 0, 1, height()), colors::warning());
        painter.fillRect(QRectF(box.left(), height() - 2, lengthPx, 2), colors::warning());
        painter.drawText(box.adjusted(kPaddingPx, 0, 0, 0), Qt::AlignVCenter, labelOf(mark));
        if (hasFocus() && &mark == &m_marks[m_focused])
            paintFocusRing(painter, box);
    }
}

void MarkStrip::remove(std::size_t position)
{
    std::vector<TimeMark> marks = m_marks;
    marks.erase(marks.begin() + static_cast<std::ptrdiff_t>(position));
    Q_EMIT edited(marks);
}

void MarkStrip::keyPressEvent(QKeyEvent* event)
{
    if (m_marks.empty() || m_editor->isVisible())
        return QWidget::keyPressEvent(event);
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        m_focused = (m_focused + (event->key() == Qt::Key_Left ? m_marks.size() - 1 : 1)) % m_marks.size();
    else if (event->key() == Qt::Key_Return && hasFocus())
        Q_EMIT zoomRequested(timeOf(m_marks[m_focused]));
    else if (event->key() == Qt::Key_F2)
        rename(m_focused);
    else if (event->key() == Qt::Key_Delete)
        remove(m_focused);
    else
        QWidget::keyPressEvent(event);
    update();
}

void MarkStrip::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (const std::optional<std::size_t> position = markAt(event->position()))
        rename(*position);
}

void MarkStrip::contextMenuEvent(QContextMenuEvent* event)
{
    const std::optional<std::size_t> found = markAt(event->pos());
    if (!found)
        return;
    const std::size_t position = *found;
    const Interval time = timeOf(m_marks[position]);
    auto* menu = new QMenu(this);
    menu->setObjectName("selectionMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);

    menu->addAction(tr("Go to Mark"), this, [this, time] { Q_EMIT zoomRequested(time); });
    menu->addAction(tr("Count Only This Time"), this, [this, time] { Q_EMIT timeRangeRequested(time); })
        ->setEnabled(time.length() > 0);
    menu->addAction(tr("Rename"), this, [this, position] { rename(position); });
    menu->addAction(tr("Remove"), this, [this, position] { remove(position); });
    menu->popup(event->globalPos());
}

} // namespace opscope
