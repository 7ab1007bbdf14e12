#include "widgets/schema_pane.h"

#include "sql/schema.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QHeaderView>
#include <QRegularExpression>
#include <QStyledItemDelegate>
#include <QTreeWidget>

namespace opscope {
namespace {

class MutedTextDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        option->palette.setColor(QPalette::Text, colors::mutedText());
    }
};

QTreeWidgetItem* newSchemaEntry(std::string_view name, std::string_view type, std::string_view help)
{
    static const QRegularExpression kCode("`([^`]*)`");
    auto* entry = new QTreeWidgetItem({toQt(name), toQt(type)});
    entry->setToolTip(0, "<p>" + toQt(help).toHtmlEscaped().replace(kCode, "<code>\\1</code>") + "</p>");
    entry->setData(0, Qt::AccessibleDescriptionRole, toQt(help));
    return entry;
}

} // namespace

SchemaPane::SchemaPane(QWidget* parent) : QWidget(parent)
{
    auto* tree = new QTreeWidget;
    tree->setObjectName("schema");
    tree->setAccessibleName(tr("Tables and functions"));
    tree->setFrameShape(QFrame::NoFrame);
    tree->setColumnCount(2);
    tree->setHeaderHidden(true);
    tree->setUniformRowHeights(true);
    tree->setExpandsOnDoubleClick(false);
    tree->setIndentation(kLoosePx);
    tree->setItemDelegateForColumn(1, new MutedTextDelegate(tree));
    tree->header()->setStretchLastSection(false);
    tree->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    tree->header()->resizeSection(1, fontMetrics().horizontalAdvance("integer") + kLoosePx);
    for (const SqlTable& table : sqlTables()) {
        QTreeWidgetItem* entry = newSchemaEntry(table.name, {}, table.help);
        tree->addTopLevelItem(entry);
        for (const SqlColumn& column : table.columns)
            entry->addChild(newSchemaEntry(column.name, column.typeName(), column.help));
    }
    for (const SqlAlias& alias : sqlAliases())
        tree->addTopLevelItem(newSchemaEntry(alias.name, {}, alias.help));
    QTreeWidgetItem* functions = newSchemaEntry("functions", {}, "SQLite's own functions work too.");
    tree->addTopLevelItem(functions);
    for (const SqlFunctionHelp& function : sqlFunctions()) {
        functions->addChild(newSchemaEntry(function.call, {}, function.help));
        functions->child(functions->childCount() - 1)->setFirstColumnSpanned(true);
    }

    QLabel* help =
        newWrappingLabel(tr("Times are in nanoseconds. Double-click a name to insert it."), TextStyle::Small);
    help->setObjectName("schemaHelp");
    help->setContentsMargins(kSnugPx, kTightPx, kSnugPx, kTightPx);
    stackTightly(this, {tree, newRule(), help})->setStretch(0, 1);

    connect(tree, &QTreeWidget::currentItemChanged, help, [help](const QTreeWidgetItem* current) {
        if (current != nullptr)
            help->setText(current->toolTip(0));
    });
    connect(tree, &QTreeWidget::itemActivated, this, [this, functions](const QTreeWidgetItem* entry) {
        if (entry != functions)
            Q_EMIT picked(entry->text(0));
    });
}

QSize SchemaPane::sizeHint() const
{
    constexpr int kWidthInDigits = 32;
    return {kWidthInDigits * fontMetrics().horizontalAdvance('0'), 0};
}

} // namespace opscope
