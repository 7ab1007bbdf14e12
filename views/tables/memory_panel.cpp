#include "memory/memory_chart.h"
#include "memory/pool.h"
#include "query/figures/live_memory.h"
#include "selection/live_blocks.h"
#include "views/latest_task.h"
#include "views/tables/report_chart.h"
#include "widgets/area_chart.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QComboBox>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QToolButton>
#include <QTreeWidget>

namespace opscope {
namespace {

QString bytesText(double bytes)
{
    return toQt(units::bytes(bytes));
}

double positionOf(Ticks time, Interval interval)
{
    return interval.length() > 0 ? static_cast<double>(time - interval.start) / static_cast<double>(interval.length())
                                 : 0.5;
}

AreaChart::Content contentOf(const MemoryChart& chart, const Profile& profile, const Pool& pool)
{
    // The axis is in ticks, or in events where the recording has no times.
    const auto timeLabel = [lacksTimes = profile.lacksTimes, ticksPerMicro = profile.ticksPerMicro](double ticks) {
        const Ticks time = std::llround(ticks);
        return lacksTimes ? tr("event %1").arg(time) : toQt(units::exactTime(time, ticksPerMicro));
    };
    AreaChart::Content content{
        .limitName = tr("reserved"),
        .across = {.least = static_cast<double>(chart.interval.start), .most = static_cast<double>(chart.interval.end)},
        .acrossLabel = timeLabel,
        .valueLabel = bytesText};
    for (std::size_t band = 0; band < chart.bands.size(); ++band) {
        // The first band is memory that was taken before the recording, and the last holds all smaller owners.
        const std::size_t series = band + 1 == chart.bands.size() ? kSeriesColorCount - 1 : band - 1;
        const QColor color = band == 0 ? colors::neutralFill() : seriesColor(series);
        content.bands.push_back({shown(chart.bands[band], 120), color});
    }
    for (const MemoryChart::Column& column : chart.columns)
        content.columns.push_back({column.bytes, column.reservedBytes});
    const auto mark = [&](Ticks time, const QString& label, bool isAlarm) {
        if (time >= chart.interval.start && time <= chart.interval.end)
            content.marks.push_back({positionOf(time, chart.interval), label, isAlarm});
    };
    for (const RankStep& step : profile.steps.of(pool.rank))
        mark(step.extent.start, tr("step %1").arg(profile.steps[step.step].number), false);
    constexpr std::size_t kMostFailures = 20;
    const std::span failures(pool.counter().failures);
    for (const OutOfMemory& failure : failures.last(std::min(failures.size(), kMostFailures)))
        mark(pool.timeOf(failure.sample), tr("out of memory"), true);
    return content;
}

/// Shows the chart of one pool, with the cursor that the table follows, and lists the largest allocations of the
/// current row.
class MemoryPanel : public ReportChart {
public:
    explicit MemoryPanel(Workspace& workspace)
        : m_workspace(workspace), m_task(new LatestTask(this)), m_pools(new QComboBox), m_by(new QComboBox),
          m_area(new AreaChart), m_list(new QTreeWidget)
    {
        m_area->setAccessibleName(tr("Live memory over time. The arrow keys move the cursor."));
        connect(m_area, &AreaChart::columnChosen, this, &MemoryPanel::moveCursor);
        buildList();
        auto* both = new QSplitter;
        both->addWidget(m_area);
        both->addWidget(m_list);
        both->setSizes({600, 400});
        stackTightly(this, {buildTools(), both})->setStretch(1, 1);
    }

    bool showReport(std::shared_ptr<const Report> report) override
    {
        const std::shared_ptr<const Report> previous =
            std::exchange(m_report, report && report->memory ? std::move(report) : nullptr);
        if (!m_report) {
            m_task->cancel();
            m_chart = {};
            m_area->setContent({});
            m_list->clear();
            return false;
        }
        const LiveMemory& memory = *m_report->memory;
        const Instant at = m_report->options.at;
        const Ticks time = at.kind == Instant::Kind::Time
                               ? static_cast<Ticks>(std::clamp<Wide>(at.picos / m_report->profile().picosPerTick(),
                                                                     memory.interval.start, memory.interval.end))
                               : memory.pool->timeOf(memory.moment);
        m_area->setCursorPosition(positionOf(time, memory.interval));
        const auto chartKeyOf = [](const Report& of) {
            return std::tuple(of.memory->pool, of.memory->interval.start, of.memory->interval.end, of.options.memoryBy);
        };
        if (!previous || chartKeyOf(*previous) != chartKeyOf(*m_report))
            startChart();
        listBlocks(Report::root());
        return true;
    }

    int preferredHeightPx() const override { return 650; }

    void setCurrentRow(RowId row) override
    {
        if (m_report && !m_isPicking)
            listBlocks(row ? row : Report::root());
    }

private:
    QWidget* buildTools()
    {
        m_pools->setObjectName("pool");
        m_pools->setAccessibleName(tr("Device"));
        m_pools->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        m_by->setObjectName("memoryBy");
        m_by->setAccessibleName(tr("Rows"));
        m_by->addItems({tr("By code"), tr("By scope"), tr("By op"), tr("By class")});
        connect(m_pools, &QComboBox::activated, this, [this](int pool) {
            m_workspace.editOptions([&](Options& options) {
                options.pool = poolsOf(*m_report->index)[static_cast<std::size_t>(pool)].name;
            });
        });
        connect(m_by, &QComboBox::activated, this, [this](int by) {
            m_workspace.editOptions([by](Options& options) { options.memoryBy = static_cast<MemoryBy>(by); });
        });
        auto* tools = new QWidget;
        auto* row = new QHBoxLayout(tools);
        row->setContentsMargins(8, 0, 6, 3);
        row->addWidget(m_pools);
        row->addWidget(m_by);
        const auto addButton = [&](const char* name, const QString& title, Instant::Kind moment) {
            auto* button = new QToolButton;
            button->setText(title);
            button->setObjectName(name);
            connect(button, &QToolButton::clicked, this,
                    [this, moment] { m_workspace.editOptions([moment](Options& options) { options.at = {moment}; }); });
            row->addWidget(button);
        };
        addButton("peak", tr("Go to Peak"), Instant::Kind::Peak);
        addButton("end", tr("Go to End"), Instant::Kind::End);
        row->addStretch(1);
        return tools;
    }

    void buildList()
    {
        m_list->setObjectName("allocations");
        m_list->setAccessibleName(tr("Largest allocations. Enter shows one's op on the timeline."));
        m_list->setHeaderLabels({tr("Size"), tr("Born at"), tr("Lives"), tr("Allocated by")});
        m_list->header()->setDefaultSectionSize(fontMetrics().horizontalAdvance('0') * 10);
        m_list->setRootIsDecorated(false);
        m_list->setUniformRowHeights(true);
        const auto select = [this](QTreeWidgetItem* item) {
            const QScopedValueRollback picking(m_isPicking, true);
            m_workspace.select(
                selectionOf(*m_report->index, m_blocks[static_cast<std::size_t>(m_list->indexOfTopLevelItem(item))]));
        };
        connect(m_list, &QTreeWidget::itemSelectionChanged, this, [this, select] {
            if (!m_list->selectedItems().isEmpty())
                select(m_list->selectedItems().first());
        });
        connect(m_list, &QTreeWidget::itemActivated, this, [this] {
            const QScopedValueRollback picking(m_isPicking, true);
            if (m_workspace.selection().slice)
                m_workspace.reveal(&kGraphView);
        });
    }

    void startChart()
    {
        m_pools->clear();
        for (const Pool& pool : poolsOf(*m_report->index))
            m_pools->addItem(shown(pool.name, 40));
        m_pools->setCurrentIndex(static_cast<int>(m_report->memory->pool - poolsOf(*m_report->index).data()));
        m_by->setCurrentIndex(static_cast<int>(m_report->options.memoryBy));
        m_task->start(
            [report = m_report](Progress& progress) {
                // Selecting an allocation needs this index, so it is built here and not on the window's thread.
                slicesByOpOf(*report->index);
                return MemoryChart(report->profile(), *report->memory->pool, report->memory->interval,
                                   report->options.memoryBy, progress);
            },
            [this](MemoryChart chart) {
                m_chart = std::move(chart);
                m_area->setContent(contentOf(m_chart, m_report->profile(), *m_report->memory->pool));
            });
    }

    void listBlocks(RowId row)
    {
        m_list->clear();
        m_blocks = largestBlocksOf(*m_report, row);
        for (const ListedBlock& block : m_blocks) {
            auto* item = new QTreeWidgetItem(
                m_list, {toQt(block.size), toQt(block.birth), toQt(block.lifetime), shown(block.owner, 80)});
            for (int column = 0; column < m_list->columnCount(); ++column) {
                item->setToolTip(column, tooltipFor(toQt(block.details)));
                if (column + 1 < m_list->columnCount())
                    item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
            }
        }
    }

    /// Moves the table's moment to the peak of a column. A whole drag is one entry in the history, as typing a word is.
    void moveCursor(int column)
    {
        Options options = m_workspace.options();
        options.at = {Instant::Kind::Time, Wide{m_chart.columns[static_cast<std::size_t>(column)].peakTime} *
                                               m_workspace.profile().picosPerTick()};
        m_workspace.setOptions(options);
    }

    Workspace& m_workspace;
    LatestTask* m_task;
    QComboBox* m_pools;
    QComboBox* m_by;
    AreaChart* m_area;
    QTreeWidget* m_list;
    std::shared_ptr<const Report> m_report;
    MemoryChart m_chart;
    std::vector<ListedBlock> m_blocks;
    /// This flag is set while the list is making the selection. The list must then stay as it is.
    bool m_isPicking = false;
};

} // namespace

ReportChart* newMemoryPanel(Workspace& workspace)
{
    return new MemoryPanel(workspace);
}

} // namespace opscope
