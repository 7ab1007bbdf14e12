#pragma once

#include "timeline/timeline.h"
#include "views/page.h"

class QCheckBox;
class QLabel;
class QLineEdit;
class QScrollBar;
class QStackedWidget;

namespace opscope {

class ElidedLabel;
class EmptyMessage;
class OverviewStrip;
class TimeRuler;
class TimelineInput;
class TimelineView;

/// The Graph tab: the timeline with its ruler, overview and Find.
class TimelinePage : public Page {
    Q_OBJECT

public:
    explicit TimelinePage(Workspace& workspace, QWidget* parent = nullptr);

    SliceFilter::Settings settings() const;
    QWidget* picture() override;
    void focusFind();
    /// Goes through the matches of Find or, without any text there, through the slices of the selected row.
    void findNext(bool backwards);
    void zoomToSelection();
    /// Selects the highest point of the selected counter, or of the memory counter that gets highest.
    void goToPeak();

protected:
    void refresh() override;
    void clear() override;
    void explainFailure(const QString& message) override;

private:
    void buildToolRow(QHBoxLayout* row);
    void connectAxis();
    void land(std::shared_ptr<const Timeline> timeline);
    void showAxis();
    void showRange();
    void showSelection();
    void refreshHighlight();
    void showMatchCount();
    /// Runs `action` once the timeline shows `step`, if that is not none, and nothing is being worked out.
    void whenShowing(StepId step, std::function<void()> action);
    void runPendingAction();
    void showRun(RunId run);
    RunId longestSelectedRun() const;

    TimelineView* m_view;
    TimelineInput* m_input;
    TimeRuler* m_ruler;
    OverviewStrip* m_overview;
    QScrollBar* m_scrollBar;
    QStackedWidget* m_body;
    EmptyMessage* m_empty;
    ElidedLabel* m_caption;
    QLineEdit* m_find;
    QLabel* m_matchCount;
    QCheckBox* m_frames;
    QCheckBox* m_streams;
    LatestJob* m_highlightJob;
    /// The ops that stay lit while single slices of theirs are selected.
    std::shared_ptr<const std::vector<OpId>> m_litOps;
    std::function<void()> m_pendingAction;
};

} // namespace opscope
