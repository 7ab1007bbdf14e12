#pragma once

#include "profile/intervals.h"
#include "timeline/time_mark.h"
#include "timeline/time_scale.h"

#include <QWidget>

class QLineEdit;

namespace opscope {

/// Shows the moments and ranges that the user has named, as flags along the time axis. It is hidden while it has none.
class MarkStrip : public QWidget {
    Q_OBJECT

public:
    explicit MarkStrip(QWidget* parent = nullptr);

    const std::vector<TimeMark>& marks() const { return m_marks; }
    void setMarks(std::vector<TimeMark> marks);
    /// Sets the time axis, which starts `gutterPx` from the left edge.
    void setAxis(const TimeScale& scale, std::int64_t ticksPerMicro, int gutterPx);
    /// Adds a mark, and lets the user type its name.
    void add(Interval time);

    QRectF boxOf(const TimeMark& mark) const;

Q_SIGNALS:
    /// The user has added, renamed or removed a mark. The strip shows the change once it is given the marks.
    void edited(const std::vector<opscope::TimeMark>& marks);
    void namingFinished();
    void zoomRequested(opscope::Interval time);
    void timeRangeRequested(opscope::Interval time);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    Interval timeOf(const TimeMark& mark) const { return mark.time.inTicks(m_ticksPerMicro); }
    QString labelOf(const TimeMark& mark) const;
    std::optional<std::size_t> markAt(QPointF position) const;
    void rename(std::size_t position);
    void remove(std::size_t position);
    void finishNaming();

    std::vector<TimeMark> m_marks;

    QLineEdit* m_editor;
    std::optional<std::size_t> m_edited;
    std::size_t m_focused = 0;
    TimeScale m_scale;
    std::int64_t m_ticksPerMicro = 1;
    int m_gutterPx = 0;
};

} // namespace opscope
