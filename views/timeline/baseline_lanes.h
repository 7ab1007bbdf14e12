#pragma once

#include "timeline/aligned_timelines.h"
#include "views/workspace.h"

#include <QWidget>

namespace opscope {

class ElidedLabel;
class TimelineView;

/// Draws the baseline of a comparison on the axis of the recording's timeline. Its slices have tooltips, but cannot be
/// selected, since a selection is of the recording.
class BaselineLanes : public QWidget {
    Q_OBJECT
public:
    BaselineLanes(Workspace& workspace, TimelineView& recording, QWidget* parent = nullptr);

    TimelineView& view() const { return *m_view; }
    /// Shows `baseline`, or hides the lanes if that is null. Returns the previous one, so that the caller can free it
    /// off the window's thread.
    std::shared_ptr<const void> setBaseline(std::shared_ptr<const AlignedBaseline> baseline);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void followRecording();

    TimelineView& m_recording;
    TimelineView* m_view;
    ElidedLabel* m_caption;
    std::shared_ptr<const AlignedBaseline> m_baseline;
};

} // namespace opscope
