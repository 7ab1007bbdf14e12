#pragma once

#include "profile/intervals.h"
#include "timeline/time_scale.h"

#include <QWidget>

class QLineEdit;

namespace opscope {

/// The moments and ranges that the user has named, as flags along the time axis. It is hidden while it has none.
class MarkStrip : public QWidget {
    Q_OBJECT

public:
    struct Mark {
        QString name;
        /// A moment has no length.
        Interval time;
    };

    explicit MarkStrip(QWidget* parent = nullptr);

    const std::vector<Mark>& marks() const { return m_marks; }
    /// The axis starts `gutterPx` from the left edge.
    void setAxis(const TimeScale& scale, std::int64_t ticksPerMicro, int gutterPx);
    /// Adds a mark, and lets the user type its name.
    void add(Interval time);
    void clear();
    QRectF boxOf(const Mark& mark) const;

Q_SIGNALS:
    void marksChanged();
    void namingFinished();
    void zoomRequested(opscope::Interval time);
    void timeRangeRequested(opscope::Interval time);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QString labelOf(const Mark& mark) const;
    std::optional<std::size_t> markAt(QPointF position) const;
    void rename(std::size_t position);
    void finishNaming();
    void showMarks();

    std::vector<Mark> m_marks;
    int m_addedCount = 0;
    QLineEdit* m_editor;
    std::optional<std::size_t> m_edited;
    TimeScale m_scale;
    std::int64_t m_ticksPerMicro = 1;
    int m_gutterPx = 0;
};

} // namespace opscope
