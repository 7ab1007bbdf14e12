#include "selection/live_blocks.h"
#include "views/latest_task.h"
#include "views/tables/memory_charts.h"
#include "views/tables/report_chart.h"
#include "widgets/cost_bar_delegate.h"
#include "widgets/layouts.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QToolButton>
#include <QTreeWidget>

namespace opscope {
namespace {

/// Shows the chart of one pool, with the cursor that the table follows, or else the allocator's segments at that
/// moment. It also lists the largest allocations of the current row.
class MemoryPanel : public ReportChart {
public:
    explicit MemoryPanel(Workspace& workspace)
        : m_workspace(workspace), m_task(new LatestTask(this)), m_segmentsTask(new LatestTask(this)),
          m_pools(new QComboBox), m_by(new QComboBox), m_showsSegments(new QCheckBox(tr("Segments"))),
          m_area(new AreaChart), m_segments(new RowChart(Qt::Horizontal | Qt::Vertical)), m_list(new QTreeWidget)
    {
        m_area->setAccessibleName(tr("Live memory over time. The arrow keys move the cursor."));
        m_segments->setAccessibleName(tr("The allocator's segments at the cursor, largest first"));
        connect(m_area, &AreaChart::columnChosen, this, &MemoryPanel::moveCursor);
        connect(m_area, &AreaChart::zoomChanged, this, &MemoryPanel::startChart);
        connect(m_segments, &RowChart::chosen, this, &MemoryPanel::selectBlock);
        connect(&workspace, &Workspace::looksChanged, this, &MemoryPanel::showSegments);
        buildList();
        QVBoxLayout* column = stackTightly(this, {buildTools(), m_area, m_segments});
        column->setStretch(1, 1);
        column->setStretch(2, 1);
        m_segments->hide();
    }

    QWidget* list() const override { return m_list; }

    bool showReport(std::shared_ptr<const Report> report) override
    {
        const std::shared_ptr<const Report> previous =
            std::exchange(m_report, report && report->memory ? std::move(report) : nullptr);
        if (!m_report) {
            m_task->cancel();
            m_segmentsTask->cancel();
            m_chart = {};
            m_segments->setContent({});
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
        m_area->setCursorPosition(static_cast<double>(time));
        const auto chartKeyOf = [](const Report& of) {
            return std::tuple(of.memory->pool, of.memory->interval.start, of.memory->interval.end, of.options.memoryBy);
        };
        if (!previous || chartKeyOf(*previous) != chartKeyOf(*m_report)) {
            showChoices();
            m_area->showAll();
            m_segments->showAll();
            startChart();
        }
        showSegments();
        listBlocks(Report::root());
        return true;
    }

    void setCurrentRow(RowId row) override
    {
        if (m_report && !m_isPicking)
            listBlocks(row ? row : Report::root());
    }

protected:
    void changeEvent(QEvent* event) override
    {
        if (event->type() == QEvent::PaletteChange && m_report) {
            startChart();
            showSegments();
        }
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
        row->setContentsMargins(kSnugPx, 2, kSnugPx, 0);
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
        m_showsSegments->setObjectName("segments");
        m_showsSegments->setToolTip(tr("Show where the blocks lie in what the allocator has reserved"));
        connect(m_showsSegments, &QCheckBox::clicked, this,
                [this](bool isOn) { m_workspace.editLooks([isOn](Looks& looks) { looks.showsSegments = isOn; }); });
        row->addWidget(m_showsSegments);
        row->addStretch(1);
        return tools;
    }

    void buildList()
    {
        m_list->setObjectName("allocations");
        m_list->setAccessibleName(tr("Largest allocations. Enter shows one's op on the timeline."));
        m_list->setHeaderLabels({tr("Size"), tr("Born at"), tr("Lives"), tr("Allocated by")});
        m_list->header()->setDefaultSectionSize(fontMetrics().horizontalAdvance('0') * 11);
        for (int column = 0; column + 1 < m_list->columnCount(); ++column)
            m_list->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        m_list->setItemDelegate(new CostBarDelegate(m_list));
        m_list->setFrameShape(QFrame::NoFrame);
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

    void showChoices()
    {
        m_pools->clear();
        for (const Pool& pool : poolsOf(*m_report->index))
            m_pools->addItem(shown(pool.name, 40));
        m_pools->setCurrentIndex(static_cast<int>(m_report->memory->pool - poolsOf(*m_report->index).data()));
        m_by->setCurrentIndex(static_cast<int>(m_report->options.memoryBy));
    }

    /// Works out the columns of the part that is in view, so that zooming in shows more detail.
    void startChart()
    {
        if (!m_report)
            return;
        const Interval whole = m_report->memory->interval;
        const auto timeAt = [&](double position) {
            return position >= 1 ? whole.end
                                 : whole.start + static_cast<Ticks>(position * static_cast<double>(whole.length()));
        };
        const Interval visible{timeAt(m_area->visiblePart().left()), timeAt(m_area->visiblePart().right())};
        m_task->start(
            [report = m_report, visible](Progress& progress) {
                // Selecting an allocation needs this index, so it is built here and not on the window's thread.
                slicesByOpOf(*report->index);
                return MemoryChart(report->profile(), *report->memory->pool, visible, report->options.memoryBy,
                                   progress);
            },
            [this](MemoryChart chart) {
                m_chart = std::move(chart);
                m_area->setContent(contentOf(m_chart, m_report->profile(), *m_report->memory));
            });
    }

    void showSegments()
    {
        const bool areKnown = m_report && SegmentMap::isKnownFor(*m_report->memory->pool);
        const bool areShown = areKnown && m_workspace.state().looks.showsSegments;
        m_showsSegments->setVisible(areKnown);
        m_showsSegments->setChecked(areShown);
        m_area->setHidden(areShown);
        m_segments->setHidden(!areShown);
        if (!areShown)
            return m_segmentsTask->cancel();
        m_segmentsTask->start(
            [report = m_report](Progress&) {
                return std::make_shared<const SegmentMap>(*report->memory->pool, report->memory->moment);
            },
            [this](std::shared_ptr<const SegmentMap> map) {
                m_map = std::move(map);
                m_segments->setContent(contentOf(m_map, m_report->index));
            });
    }

    void selectBlock(int segment, int block)
    {
        if (block < 0)
            return;
        if (const OpId op =
                m_map->segments[static_cast<std::size_t>(segment)].blocks[static_cast<std::size_t>(block)].op)
            m_workspace.select(Selection::ofOp(m_report->profile(), op));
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
    LatestTask* m_segmentsTask;
    QComboBox* m_pools;
    QComboBox* m_by;
    QCheckBox* m_showsSegments;
    AreaChart* m_area;
    RowChart* m_segments;
    QTreeWidget* m_list;
    std::shared_ptr<const Report> m_report;
    MemoryChart m_chart;
    std::shared_ptr<const SegmentMap> m_map;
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
