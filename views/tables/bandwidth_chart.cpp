#include "views/tables/report_chart.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/scatter_plot.h"

namespace opscope {
namespace {

QString rateText(double gbPerSecond)
{
    return QString::number(gbPerSecond);
}

/// Plots bus bandwidth against size, with a dot for each row of the collectives view.
class BandwidthChart : public ReportChart {
public:
    BandwidthChart() : m_plot(new ScatterPlot({tr("Size of one call"), roundBytesText}, {tr("Bus GB/s"), rateText}))
    {
        m_plot->setAccessibleName(tr("Bandwidth against size. The arrow keys go from dot to dot."));
        stackTightly(this, {m_plot});
        connect(m_plot, &ScatterPlot::picked, this,
                [this](int dot) { Q_EMIT rowPicked(m_rows[static_cast<std::size_t>(dot)]); });
    }

    bool showReport(std::shared_ptr<const Report> report) override
    {
        const auto valueOf = [&](RowId row, std::string_view key) {
            return report->figures.valuesOf(kCollectivesView.ownMeasure(key))->whole[report->rows[row].node];
        };
        m_rows = report ? report->children(Report::root()) : std::vector<RowId>();
        std::erase_if(m_rows, [&](RowId row) { return !(valueOf(row, "bus_gb_per_s") > 0); });
        std::ranges::stable_sort(m_rows, std::greater(), [&](RowId row) { return valueOf(row, "transfer_micros"); });

        std::vector<ScatterPlot::Dot> dots;
        for (const RowId row : m_rows) {
            const QString kind = shown(report->name(row));
            const QString rate = toQt(units::rate(valueOf(row, "bus_gb_per_s")));
            const bool isLowerBound = valueOf(row, "missing_ranks") != 0;
            dots.push_back({{valueOf(row, "bytes"), valueOf(row, "bus_gb_per_s")},
                            valueOf(row, "transfer_micros"),
                            Hue::Communication,
                            isLowerBound ? tr("%1 (at least)").arg(kind) : kind,
                            tr("%1 of %2\n%3 GB/s, in %4 of transfer")
                                .arg(kind, roundBytesText(valueOf(row, "bytes")),
                                     isLowerBound ? tr("At least %1").arg(rate) : rate,
                                     timeText(valueOf(row, "transfer_micros")))});
        }
        m_plot->setContent(std::move(dots));
        return !m_rows.empty();
    }

    void setCurrentRow(RowId row) override
    {
        const auto found = std::ranges::find(m_rows, row);
        m_plot->setCurrent(found == m_rows.end() ? -1 : static_cast<int>(found - m_rows.begin()));
    }

private:
    ScatterPlot* m_plot;
    std::vector<RowId> m_rows;
};

} // namespace

ReportChart* newBandwidthChart()
{
    return new BandwidthChart;
}

} // namespace opscope
