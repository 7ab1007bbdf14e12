#pragma once

#include "query/rows/roofline.h"
#include "widgets/scatter_plot.h"

namespace opscope {

/// The rows of an op report as dots under the device's roofs.
class RooflineChart : public ScatterPlot {
    Q_OBJECT

public:
    explicit RooflineChart(QWidget* parent = nullptr);

    /// `roofline` was made from `report`, which may be null if it has no dots.
    void showRoofline(Roofline roofline, const Report* report);
    const Roofline& roofline() const { return m_roofline; }
    void setCurrentRow(RowId row);

Q_SIGNALS:
    void rowPicked(opscope::RowId row);

private:
    Roofline m_roofline;
};

} // namespace opscope
