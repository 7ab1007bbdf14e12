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

/// The Graph tab lays the timeline out, and puts Find and the switches above it.
class TimelinePage : public Page {
    Q_OBJECT

public:
    explicit TimelinePage(Workspace& workspace, QWidget* parent = nullptr);

    QWidget* picture() override;
    QString textToCopy() const override;

    void focusFind();
    void toggleCriticalPath();
    TimelineNavigator& navigator() const { return *m_navigator; }

protected:
    void refresh() override;
    void clear() override;
    void explainFailure(const QString& message) override;
    void changeEvent(QEvent* event) override;

private:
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
    /// Holds the looks that the page last applied, so that it can tell which have changed.
    Looks m_shownLooks;
};

} // namespace opscope
