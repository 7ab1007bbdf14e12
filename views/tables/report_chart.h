#pragma once

#include "views/workspace.h"

#include <QWidget>

namespace opscope {

/// A report chart stands beside a view's table and shows the same report.
class ReportChart : public QWidget {
    Q_OBJECT

public:
    /// Shows `report`, and says whether there is anything to draw. Null drops all that refers to the previous report.
    virtual bool showReport(std::shared_ptr<const Report> report) = 0;
    virtual void setCurrentRow(RowId row) = 0;
    /// A chart that has a list of its own stands above the table, and the list beside the table. Others return null.
    virtual QWidget* list() const { return nullptr; }

Q_SIGNALS:
    void rowPicked(opscope::RowId row);
};

ReportChart* newRanksChart(Workspace& workspace);
ReportChart* newBandwidthChart();
ReportChart* newMemoryPanel(Workspace& workspace);

/// Returns a new chart of this kind, or null for a view that has no chart.
inline ReportChart* newReportChart(View::Chart chart, Workspace& workspace)
{
    switch (chart) {
    case View::Chart::Bandwidth:
        return newBandwidthChart();
    case View::Chart::RanksByStep:
        return newRanksChart(workspace);
    case View::Chart::Memory:
        return newMemoryPanel(workspace);
    case View::Chart::None:
    case View::Chart::Timeline:
        break;
    }
    return nullptr;
}

} // namespace opscope
