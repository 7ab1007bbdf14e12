#include "views/timeline/area_panel.h"

#include "passes/short_names.h"
#include "views/timeline/timeline_input.h"
#include "views/timeline/timeline_view.h"
#include "widgets/cost_bar_delegate.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"

#include <QHeaderView>
#include <QToolButton>
#include <QTreeWidget>

namespace opscope {
namespace {

enum AreaColumn : std::uint8_t { Name, Self, Total, Count, Mean, Longest };

class AreaItem : public QTreeWidgetItem {
public:
    explicit AreaItem(const AreaRow& row) : longest(row.longest)
    {
        setText(Name, shown(shortKernelName(row.name)));
        setToolTip(Name, "<qt>" + html(row.name, 600));
        setNumber(Count, static_cast<double>(row.count), toQt(units::grouped(row.count)));
        for (const auto& [column, micros] : {std::pair(Self, row.selfMicros),
                                             {Total, row.totalMicros},
                                             {Mean, row.meanMicros()},
                                             {Longest, row.longestMicros}})
            setNumber(column, micros, timeText(micros));
    }

    bool operator<(const QTreeWidgetItem& other) const override
    {
        const int column = treeWidget()->sortColumn();
        return column == Name ? QTreeWidgetItem::operator<(other)
                              : data(column, Qt::UserRole).toDouble() < other.data(column, Qt::UserRole).toDouble();
    }

    SliceId longest;

private:
    void setNumber(AreaColumn column, double value, const QString& text)
    {
        setText(column, text);
        setData(column, Qt::UserRole, value);
        setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
};

} // namespace

AreaPanel::AreaPanel(Workspace& workspace, TimelineView& view, TimelineInput& input)
    : m_workspace(workspace), m_view(view), m_input(input), m_task(new LatestTask(this)), m_caption(new ElidedLabel),
      m_table(new QTreeWidget)
{
    m_caption->setObjectName("areaCaption");
    m_table->setObjectName("area");
    m_table->setAccessibleName(tr("What is in the area"));
    m_table->setHeaderLabels({tr("Name"), tr("Self"), tr("Total"), tr("Count"), tr("Mean"), tr("Longest")});
    for (int column = Self; column <= Longest; ++column)
        m_table->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    m_table->header()->setStretchLastSection(false);
    m_table->header()->setDefaultSectionSize(fontMetrics().horizontalAdvance('0') * 11);
    m_table->setColumnWidth(Self, fontMetrics().horizontalAdvance('0') * (11 + CostBarDelegate::kBarDigits));
    m_table->header()->setSectionResizeMode(Name, QHeaderView::Stretch);
    m_table->setItemDelegate(new CostBarDelegate(m_table));
    m_table->setRootIsDecorated(false);
    m_table->setUniformRowHeights(true);
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(Self, Qt::DescendingOrder);
    stackTightly(this, {m_table})->insertLayout(0, buildToolRow());
    hide();

    connect(&input, &TimelineInput::areaDragged, this, &AreaPanel::refresh);
    connect(&view, &TimelineView::areaChanged, this, [this] {
        m_task->cancel();
        if (m_view.area())
            return;
        m_table->clear();
        hide();
    });
    connect(m_table, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        if (item != nullptr && m_table->hasFocus() && m_view.area())
            m_input.goTo(static_cast<AreaItem*>(item)->longest);
    });
    connect(m_table, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) {
        m_input.goTo(static_cast<AreaItem*>(item)->longest);
        Q_EMIT m_input.zoomToSelectionRequested();
    });
}

void AreaPanel::resizeEvent(QResizeEvent* /*event*/)
{
    // Beside the docked timeline there is little room, and the names need it most.
    constexpr int kDigitsForAllColumns = 110;
    for (const int column : {Total, AreaColumn::Mean, Longest})
        m_table->setColumnHidden(column, width() < kDigitsForAllColumns * fontMetrics().horizontalAdvance('0'));
}

QHBoxLayout* AreaPanel::buildToolRow()
{
    auto* row = new QHBoxLayout;
    row->setContentsMargins(kSnugPx, 2, kSnugPx, 2);
    row->addWidget(m_caption, 1);
    const auto addButton = [&](const QString& title, const std::function<void(Interval)>& action) {
        auto* button = new QToolButton;
        button->setObjectName(title);
        button->setText(title);
        connect(button, &QToolButton::clicked, this, [this, action] {
            m_view.setFocus();
            if (const std::optional<Area>& area = m_view.area())
                action(area->time);
        });
        row->addWidget(button);
    };
    addButton(tr("Zoom"), [this](Interval time) { m_input.zoomTo(time.start, time.end); });
    addButton(tr("Mark"), [this](Interval time) { Q_EMIT m_input.markRequested(time); });
    addButton(tr("Count only this time"), [this](Interval time) { Q_EMIT timeRangeRequested(time); });
    addButton(tr("Close"), [this](Interval) { m_view.setArea({}); });
    return row;
}

void AreaPanel::refresh()
{
    const std::optional<Area>& area = m_view.area();
    if (!area)
        return;
    m_task->start([timeline = m_view.canvas().timeline,
                   area = *area](Progress& progress) { return contentOf(*timeline, area, progress); },
                  [this, time = area->time](const AreaContent& content) { showContent(content, time); });
}

void AreaPanel::showContent(const AreaContent& content, Interval time)
{
    QList<QTreeWidgetItem*> items;
    for (const AreaRow& row : content.rows) {
        items += new AreaItem(row);
        const double mostMicros = content.rows.front().selfMicros;
        items.last()->setData(Self, CostBarDelegate::kShareRole, mostMicros > 0 ? row.selfMicros / mostMicros : 0);
    }
    m_table->clear();
    m_table->addTopLevelItems(items);
    QString caption =
        tr("%1 in %2, each cut to the area")
            .arg(countedText(content.sliceCount, "slice"), timeText(m_workspace.profile().micros(time.length())));
    if (content.nameCount > items.size())
        caption += tr("; the top %1 of %2").arg(QString::number(items.size()), countedText(content.nameCount, "name"));
    m_caption->setText(caption);
    show();
}

QString AreaPanel::text() const
{
    QString text;
    const auto addLine = [&](const QTreeWidgetItem& item) {
        for (int column = Name; column <= Longest; ++column)
            text += item.text(column) + (column == Longest ? '\n' : '\t');
    };
    addLine(*m_table->headerItem());
    const bool takesAll = m_table->selectedItems().isEmpty();
    for (int row = 0; row < m_table->topLevelItemCount(); ++row) {
        if (takesAll || m_table->topLevelItem(row)->isSelected())
            addLine(*m_table->topLevelItem(row));
    }
    return text;
}

} // namespace opscope
