#pragma once

#include "views/workspace.h"

#include <QWidget>

namespace opscope {

/// A chart that stands above a view's table and shows the same report.
class ReportChart : public QWidget {
    Q_OBJECT

public:
    /// Null drops all that refers to the previous one. Returns whether there is anything to draw.
    virtual bool showReport(std::shared_ptr<const Report> report) = 0;
    virtual void setCurrentRow(RowId row) = 0;

Q_SIGNALS:
    void rowPicked(opscope::RowId row);
};

ReportChart* newRanksChart(Workspace& workspace);
ReportChart* newBandwidthChart();
ReportChart* newMemoryPanel(Workspace& workspace);

} // namespace opscope
