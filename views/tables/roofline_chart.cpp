#include "views/tables/roofline_chart.h"

#include "widgets/qt_text.h"

namespace opscope {
namespace {

QString plainNumber(double value)
{
    return QString::number(value);
}

} // namespace

RooflineChart::RooflineChart(QWidget* parent)
    : ScatterPlot({tr("Flops per byte"), plainNumber}, {tr("TFLOP/s"), plainNumber}, parent)
{
    setAccessibleName(tr("Roofline. The arrow keys go from dot to dot."));
    connect(this, &ScatterPlot::picked, this,
            [this](int dot) { Q_EMIT rowPicked(m_roofline.dots[static_cast<std::size_t>(dot)].row); });
}

void RooflineChart::showRoofline(Roofline roofline, const Report* report)
{
    m_roofline = std::move(roofline);
    std::vector<Dot> dots;
    for (const Roofline::Dot& dot : m_roofline.dots) {
        const QString type = shown(report->name(report->rows[dot.row].parent), 40);
        dots.push_back({{dot.flopsPerByte, dot.teraflops},
                        dot.micros,
                        dot.hue,
                        type + ", " + roundTimeText(dot.micros),
                        toQt(dot.description)});
    }
    std::vector<Limit> limits;
    for (const Roofline::Roof& roof : m_roofline.roofs)
        limits.push_back({roof.slopeAt(1), roof.teraflops, tr("%1 GB/s").arg(toQt(units::rate(roof.gbPerSecond))),
                          toQt(roof.label)});
    setContent(std::move(dots), std::move(limits));
}

void RooflineChart::setCurrentRow(RowId row)
{
    const auto found = std::ranges::find(m_roofline.dots, row, &Roofline::Dot::row);
    setCurrent(found == m_roofline.dots.end() ? -1 : static_cast<int>(found - m_roofline.dots.begin()));
}

} // namespace opscope
