#pragma once

#include "query/rows/roofline.h"
#include "widgets/scatter_plot.h"

namespace opscope {

/// Draws the rows of an op report as dots under the device's roofs.
class RooflineChart : public ScatterPlot {
    Q_OBJECT

public:
    explicit RooflineChart(QWidget* parent = nullptr);

    /// Shows `roofline`, which was made from `report`. The report may be null if the roofline has no dots.
    void showRoofline(Roofline roofline, const Report* report);
    const Roofline& roofline() const { return m_roofline; }
    void setCurrentRow(RowId row);

Q_SIGNALS:
    void rowPicked(opscope::RowId row);

private:
    Roofline m_roofline;
};

} // namespace opscope
