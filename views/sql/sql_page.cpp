#include "views/sql/sql_page.h"

#include "base/units.h"
#include "sql/examples.h"
#include "views/selection_menu.h"
#include "views/sql/result_table.h"
#include "widgets/icons.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/query_editor.h"
#include "widgets/schema_pane.h"

#include <QMenu>
#include <QShortcut>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>

namespace opscope {
namespace {

QSplitter* newSplit(Qt::Orientation orientation, QWidget* first, QWidget* second, int stretched)
{
    auto* split = new QSplitter(orientation);
    split->addWidget(first);
    split->addWidget(second);
    split->setStretchFactor(stretched, 1);
    split->setCollapsible(0, false);
    return split;
}

} // namespace

SqlPage::SqlPage(Workspace& workspace, QWidget* parent)
    : Page(workspace, kSqlTab, parent), m_body(new QWidget), m_editor(new QueryEditor), m_table(new ResultTable),
      m_message(new EmptyMessage), m_result(new QStackedWidget), m_caption(new ElidedLabel), m_lightAll(new LinkButton),
      m_counting(new LatestTask(this))
{
    setObjectName("sql");
    m_mainWidget = m_editor;
    m_message->setObjectName("queryMessage");
    m_result->addWidget(m_table);
    m_result->addWidget(m_message);
    m_result->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    auto* schema = new SchemaPane;
    QSplitter* queryAndRows = newSplit(Qt::Vertical, m_editor, m_result, 1);
    queryAndRows->setChildrenCollapsible(false);
    stackTightly(m_body, {newRule(), newSplit(Qt::Horizontal, queryAndRows, schema, 0)})->setStretch(1, 1);
    buildToolRow(layOutWithToolRow(m_body));
    connectTable();

    connect(m_editor, &QueryEditor::runRequested, this, &SqlPage::runTypedQuery);
    connect(schema, &SchemaPane::picked, this, [this](const QString& name) {
        m_editor->insertPlainText(name);
        m_editor->setFocus();
    });
    new QShortcut(Qt::Key_Escape, this, this, &SqlPage::stop, Qt::WidgetWithChildrenShortcut);
    // A recording may be opened again as it was, which has cleared the rows.
    connect(&workspace, &Workspace::opened, this, [this] {
        m_asked = {};
        markStale();
    });
    connect(&workspace, &Workspace::queryChanged, this, &SqlPage::markStale);
    connect(&workspace, &Workspace::selectionChanged, this, [this] {
        m_lightsResult = false;
        showControls();
    });
    for (const LatestTask* task : {m_task, m_counting})
        connect(task, &LatestTask::busyChanged, this, &SqlPage::showControls);
    connect(m_counting, &LatestTask::failed, this, [this](const QString& message) {
        m_caption->setText(tr("%1; a later row fails: %2").arg(describeRows(), shown(message.toStdString())));
    });
    showControls();
}

void SqlPage::buildToolRow(QHBoxLayout* row)
{
    const auto addButton = [&](const char* name, const QString& title, const QString& tip) {
        auto* button = new QToolButton;
        button->setObjectName(name);
        button->setText(title);
        button->setAccessibleName(title);
        button->setToolTip(tip);
        button->setFocusPolicy(Qt::TabFocus);
        row->addWidget(button);
        return button;
    };
    const auto addMenu = [&](const char* name, const QString& title) {
        QToolButton* button = addButton(name, title, {});
        button->setPopupMode(QToolButton::InstantPopup);
        button->setMenu(new QMenu(button));
        button->menu()->setObjectName(name);
        button->menu()->setToolTipsVisible(true);
        return button->menu();
    };
    row->setSpacing(kSnugPx);
    row->setContentsMargins(kSnugPx, kTightPx, kSnugPx, kTightPx);
    QToolButton* runButton = addButton("run", tr("Run"), tr("Run the query (Ctrl+Enter)"));
    runButton->setFont(fontOf(TextStyle::Strong));
    connect(runButton, &QToolButton::clicked, this, &SqlPage::runTypedQuery);
    m_stop = addButton("stop", tr("Stop"), tr("Stop the query (Esc)"));
    connect(m_stop, &QToolButton::clicked, this, &SqlPage::stop);

    QMenu* examples = addMenu("examples", tr("Examples"));
    for (const SqlExample& example : sqlExamples())
        examples->addAction(toQt(example.title), this, [this, &example] { run(std::string(example.query)); });
    QMenu* history = addMenu("history", tr("History"));
    connect(history, &QMenu::aboutToShow, this, [this, history] { listHistory(*history); });

    m_caption->setObjectName("caption");
    m_caption->setForegroundRole(QPalette::PlaceholderText);
    row->addSpacing(kSnugPx);
    row->addWidget(m_caption);
    auto* scope = new ElidedLabel;
    scope->setText(tr("A query sees all steps, whatever the filter"));
    scope->setForegroundRole(QPalette::PlaceholderText);
    scope->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    scope->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row->addWidget(scope, 1);
    m_lightAll->setObjectName("lightAll");
    connect(m_lightAll, &LinkButton::clicked, this, [this] {
        m_table->clearSelection();
        m_workspace.select(m_allSlices);
    });
    row->addWidget(m_lightAll);
    m_previous = addButton("previousPage", tr("Previous page"), tr("Previous page"));
    m_previous->setIcon(iconOf(Glyph::Back));
    connect(m_previous, &QToolButton::clicked, this, [this] { turnTo(m_pageNumber - 1); });
    m_next = addButton("nextPage", tr("Next page"), tr("Next page"));
    m_next->setIcon(iconOf(Glyph::Forward));
    connect(m_next, &QToolButton::clicked, this, [this] { turnTo(m_pageNumber + 1); });
}

void SqlPage::connectTable()
{
    const auto selectSliceAt = [this](const QModelIndex& cell) {
        const SliceId slice = m_table->sliceAt(cell);
        if (slice)
            m_workspace.select(Selection::ofSlice(m_workspace.profile(), slice));
        return static_cast<bool>(slice);
    };
    connect(m_table, &ResultTable::picked, this, [this] {
        const std::vector<SliceId> slices = m_table->selectedSlices();
        const Profile& profile = m_workspace.profile();
        m_workspace.select(slices.size() == 1 ? Selection::ofSlice(profile, slices.front())
                                              : selectionOfResult(profile, slices));
    });
    connect(m_table, &QTreeView::activated, this, [=, this](const QModelIndex& cell) {
        if (selectSliceAt(cell))
            m_workspace.reveal(kSqlTab);
    });
    m_table->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_table, &QWidget::customContextMenuRequested, this, [=, this](QPoint position) {
        if (selectSliceAt(m_table->currentIndex()))
            showSelectionMenu(m_workspace, this, m_table->viewport()->mapToGlobal(position));
    });
}

void SqlPage::listHistory(QMenu& menu)
{
    menu.clear();
    for (const QString& query : m_history) {
        menu.addAction(menuText(shown(query.simplified().toStdString(), 90)), this,
                       [this, query] { run(query.toStdString()); })
            ->setToolTip("<pre>" + query.left(2000).toHtmlEscaped() + "</pre>");
    }
    if (menu.isEmpty())
        menu.addAction(tr("None"))->setEnabled(false);
}

QString SqlPage::textToCopy() const
{
    return m_table->selectedText();
}

void SqlPage::runTypedQuery()
{
    const std::string query = m_editor->query();
    if (toQt(query).trimmed().isEmpty())
        return showMessage(tr("The query is empty"), tr("Type one, or choose one of the examples."));
    m_editor->document()->setModified(true);
    run(query);
}

void SqlPage::run(const std::string& query)
{
    m_asked = {};
    m_givenQuery.clear();
    m_workspace.setQuery(query, {});
    m_lightsResult = true;
}

void SqlPage::keepTypedQuery()
{
    if (const QString typed = toQt(m_editor->query()); m_editor->document()->isModified() && !typed.trimmed().isEmpty())
        Q_EMIT worthKeeping(typed);
    m_editor->document()->setModified(false);
}

void SqlPage::hideEvent(QHideEvent* event)
{
    keepTypedQuery();
    Page::hideEvent(event);
}

void SqlPage::stop()
{
    if (m_task->isBusy() && m_table->page() == nullptr)
        showMessage(tr("The query was stopped"), {});
    m_task->cancel();
    m_counting->cancel();
}

void SqlPage::refresh()
{
    const SqlQuery query = m_workspace.query();
    if (std::exchange(m_givenQuery, query.text) != query.text) {
        keepTypedQuery();
        m_editor->showQuery(query.text);
        m_editor->document()->setModified(false);
    }
    if (m_asked.index.lock() == query.index && m_asked.query == query.text && m_asked.peaks == query.peaks)
        return;
    m_asked = {query.index, query.text, query.peaks};
    clear();
    turnTo(0);
}

void SqlPage::clear()
{
    m_counting->cancel();
    m_task->discard(m_table->showPage(nullptr));
    m_result->setCurrentWidget(m_table);
    m_pageNumber = 0;
    m_rowCount.reset();
    m_allSlices = {};
    m_lightsResult = false;
    showControls();
}

void SqlPage::turnTo(std::int64_t pageNumber)
{
    using Outcome = std::variant<std::shared_ptr<const ResultPage>, QueryError>;
    const SqlQuery query = m_workspace.query();
    m_task->start(
        [query, pageNumber](Progress& progress) -> Outcome {
            try {
                return std::make_shared<const ResultPage>(readPage(query, pageNumber, progress));
            } catch (const QueryError& error) {
                return error;
            }
        },
        [this, query, pageNumber](const Outcome& outcome) {
            if (const auto* error = std::get_if<QueryError>(&outcome)) {
                clear();
                explainFailure(toQt(error->what()));
                if (error->place && m_editor->query() == m_asked.query)
                    m_editor->markMistake(*error->place);
                return;
            }
            m_pageNumber = pageNumber;
            if (m_table->page() == nullptr)
                countRows(query, std::get<0>(outcome));
            m_task->discard(m_table->showPage(std::get<0>(outcome)));
            m_result->setCurrentWidget(m_table);
            showControls();
        });
}

void SqlPage::countRows(const SqlQuery& query, const std::shared_ptr<const ResultPage>& firstPage)
{
    m_counting->start(
        [query, firstPage](Progress& progress) {
            ResultTotals totals = totalsOf(query, *firstPage, progress);
            return std::pair(totals.rowCount, selectionOfResult(query.index->profile(), std::move(totals.slices)));
        },
        [this](std::pair<std::int64_t, Selection> totals) {
            std::tie(m_rowCount, m_allSlices) = std::move(totals);
            if (m_lightsResult && isCurrent())
                m_workspace.adjustSelection(m_allSlices);
            showControls();
        });
}

void SqlPage::explainFailure(const QString& message)
{
    showMessage(tr("The query cannot be run"), shown(message.toStdString(), 600));
}

void SqlPage::showMessage(const QString& reason, const QString& advice)
{
    m_message->explain(reason, advice);
    m_result->setCurrentWidget(m_message);
}

QString SqlPage::describeRows() const
{
    const ResultPage* page = m_table->page();
    if (page == nullptr)
        return {};
    const auto shownCount = static_cast<std::int64_t>(page->rowCount());
    if (page->isLast && page->firstRow == 0)
        return countedText(shownCount, "row");
    const auto grouped = [](std::int64_t count) { return toQt(units::grouped(count)); };
    const QString range = tr("Rows %1 to %2").arg(grouped(page->firstRow + 1), grouped(page->firstRow + shownCount));
    if (m_rowCount)
        return tr("%1 of %2").arg(range, grouped(*m_rowCount));
    return m_counting->isBusy() ? tr("%1, counting the rest...").arg(range) : range;
}

void SqlPage::showControls()
{
    const ResultPage* page = m_table->page();
    const bool hasPages = page != nullptr && (!page->isLast || page->firstRow > 0);
    m_stop->setEnabled(m_task->isBusy() || m_counting->isBusy());
    m_previous->setVisible(hasPages);
    m_next->setVisible(hasPages);
    m_previous->setEnabled(hasPages && m_pageNumber > 0);
    m_next->setEnabled(hasPages && !page->isLast);
    m_lightAll->setVisible(m_allSlices.evidence && m_allSlices.evidence != m_workspace.selection().evidence);
    m_lightAll->setPlainText(tr("Light the result's %1").arg(toQt(m_allSlices.findingStatement)));
    m_caption->setText(m_task->isBusy() ? tr("Running...") : describeRows());
    setStatus(m_rowCount ? countedText(*m_rowCount, "row") : QString());
}

} // namespace opscope
