#pragma once

#include "timeline/timeline.h"
#include "views/page.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QStackedWidget;

namespace opscope {

class ElidedLabel;
class EmptyMessage;

class TimelineChart;
class TimelineNavigator;

/// Lays the timeline out. As the Graph tab it has Find and the switches above it, and follows the whole filter. Under
/// any other tab it is docked, and hides no slice by its name, since each tab has names of its own.
class TimelinePage : public Page {
    Q_OBJECT

public:
    explicit TimelinePage(Workspace& workspace, QWidget* parent = nullptr);

    QWidget* picture() override;
    QString textToCopy() const override;

    /// Says whether the timeline is shown under the other tabs.
    void setWantedInDock(bool isWanted);
    void focusFind();
    void toggleCriticalPath();
    TimelineNavigator& navigator() const { return *m_navigator; }

protected:
    void refresh() override;
    void clear() override;
    void explainFailure(const QString& message) override;
    bool isShown() const override { return isCurrent() || m_isWantedInDock; }
    void changeEvent(QEvent* event) override;

private:
    /// Holds all that a timeline is laid out from, so that a change to anything else costs nothing.
    struct Request {
        IndexPtr baseline;
        Options options;
        SliceFilter::Settings slices;
        bool showsBaseline = false;

        bool operator==(const Request&) const = default;
    };

    Request request() const;
    void showPlace();
    void showLegend();
    void buildToolRow(QHBoxLayout* row);
    void buildLooks(QHBoxLayout* row);
    void showLooks();
    void land(std::shared_ptr<const Timeline> timeline);

    TimelineChart* m_chart;
    TimelineNavigator* m_navigator;
    QStackedWidget* m_body;
    EmptyMessage* m_empty;
    ElidedLabel* m_caption;
    QLineEdit* m_find;
    QCheckBox* m_frames;
    QCheckBox* m_streams;
    QCheckBox* m_criticalPath;
    QCheckBox* m_baseline;
    QComboBox* m_arrows = nullptr;
    QComboBox* m_colours = nullptr;
    QLabel* m_legend;
    QWidget* m_tools = nullptr;
    bool m_isWantedInDock = true;
    std::optional<Request> m_requested;
    /// A library's frame is drawn while its row is selected.
    FrameId m_selectedFrame;
    /// Holds the looks that the page last applied, so that it can tell which have changed.
    Looks m_shownLooks;
};

} // namespace opscope
