#pragma once

#include "query/tables/window_table.h"
#include "views/page.h"

class QLabel;
class QStackedWidget;

namespace opscope {

class ElidedLabel;
class EmptyMessage;
class FlameGraph;
class ReportChart;
class ReportTree;
class RooflineChart;

/// A table page is the tab of any view that is shown as a table.
class TablePage : public Page {
    Q_OBJECT

public:
    TablePage(Workspace& workspace, const View* view, QWidget* parent = nullptr);

    ReportTree& tree() const { return *m_tree; }
    QWidget* picture() override;
    QString textToCopy() const override;

protected:
    void refresh() override;
    void clear() override;
    void explainFailure(const QString& message) override;

private:
    QWidget* buildTable();
    void buildToolRow(QHBoxLayout* row);
    /// Names `control` after an option of the command line, and calls `display` whenever the options may have changed.
    void follow(std::string_view option, QWidget* control, const std::function<void(const Options&)>& display);
    QWidget* buildSwitch(std::string_view option, bool Options::*member, const QString& title);
    QWidget* buildGroupingChoice();
    QWidget* buildRepeatsChoice();
    QWidget* buildFlameSwitch();
    QWidget* buildColumnsButton();
    QWidget* buildHigherLevelsButton();
    void land(std::shared_ptr<const Report> report, TableFormat format);
    bool showsFlameGraph() const;
    void chooseBody();
    void describe(const Report& report);
    bool explainIfEmpty(const Report& report);
    void pick(RowId row);
    void showSelection();

    const View* m_view;
    ReportTree* m_tree;
    /// Holds the chart beside the table. It is null for a view that has none.
    ReportChart* m_chart = nullptr;
    /// Holds the widget that shows the tree, together with any chart.
    QWidget* m_table = nullptr;
    FlameGraph* m_flame;
    RooflineChart* m_roofline;
    EmptyMessage* m_empty;
    QStackedWidget* m_body;
    ElidedLabel* m_caption;
    /// Shows a headline or notes that are too long for the caption.
    QLabel* m_headline;

    bool m_isEmpty = false;
    bool m_picking = false;
    bool m_revealing = false;
};

} // namespace opscope
